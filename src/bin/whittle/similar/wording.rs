//! Operands and values, in the words of the source.

use whittle::diff::symbol::demangle;
use whittle::llvm::{Global, Inst, Opcode, Value};

const STRING_BYTES: usize = 40;

/// What operand `index` of `user` is to the program, such as "argument 2 of note" or "a factor in `total`".
pub fn role(user: Inst, index: usize) -> String {
    if let Some(call) = user.as_call() {
        return match call.target() {
            _ if index >= call.arguments().len() => "the function called".into(),
            Some(callee) => {
                let name = callee.intrinsic().map_or_else(|| symbol_name(*callee), |name| name.replace("llvm.", ""));
                format!("argument {} of {}", index + 1, super::names::shorten(&name, &[]))
            }
            None => format!("argument {} of a call", index + 1),
        };
    }
    let other_name = || user.operands().enumerate().filter(|(at, _)| *at != index).find_map(|(_, it)| it.source_name());
    use Opcode::*;
    let (role, link, variable) = match (user.opcode(), index) {
        (ICmp | FCmp | Switch, _) => ("the value compared", "with", other_name()),
        (Gep, 0) => ("the array or struct", "indexed by", other_name()),
        (Gep, _) => ("the field or element", "of", user.operand(0).source_name()),
        (Store, 0) => {
            ("the value stored", "in", user.operand(1).source_name().filter(|_| user.operand(1).as_global().is_some()))
        }
        (Store, _) => ("the variable written", "from", other_name()),
        (Load, _) => ("the variable read", "into", user.source_name()),
        (Ret, _) => ("the result", "", None),
        (Phi | Select, _) => ("a value", "of", user.source_name()),
        (Add | Sub | FAdd | FSub, _) => ("a term of a sum", "for", user.source_name()),
        (Mul | FMul, _) => ("a factor", "of", user.source_name()),
        (UDiv | SDiv | URem | SRem | FDiv | FRem, 1) => ("the divisor", "of", other_name()),
        (Shl | LShr | AShr, 1) => ("the shift", "of", other_name()),
        (And | Or | Xor, _) => ("a bit mask", "on", other_name()),
        _ => ("a constant", "for", user.source_name()),
    };
    variable.map_or(role.into(), |name| format!("{role} {link} `{name}`"))
}

fn symbol_name(global: Global) -> String {
    demangle(&global.name()).or_else(|| global.source_name()).unwrap_or_else(|| global.name())
}

/// The text of a string literal.
fn literal(global: Global) -> Option<String> {
    let is_literal = global.is_constant_variable() && global.linkage().is_local() && global.source_name().is_none();
    let bytes = global.initializer().filter(|_| is_literal)?.data(STRING_BYTES);
    let text = std::str::from_utf8(bytes.strip_suffix(b"\0").unwrap_or(&bytes)).ok()?;
    let rest = if bytes.len() == STRING_BYTES && !bytes.ends_with(b"\0") { "..." } else { "" };
    (!text.is_empty() && !text.contains('\0')).then(|| format!("{text:?}{rest}"))
}

pub fn spell(value: Value) -> String {
    match (value.as_signed(), value.as_global(), value.as_constant()) {
        (.., None) => value.source_name().map_or("a variable".into(), |name| format!("`{name}`")),
        (Some(number), ..) if value.ty().int_width() == Some(1) => (number != 0).to_string(),
        (Some(number), ..) => number.to_string(),
        (_, Some(global), _) => {
            let name = literal(global).or_else(|| demangle(&global.name())).or_else(|| global.source_name());
            name.unwrap_or_else(|| format!("@{}", global.name()))
        }
        (.., Some(constant)) if constant.is_expression() => "an address".into(),
        _ => value.to_string(),
    }
}
