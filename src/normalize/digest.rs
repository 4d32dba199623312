//! Hashes of types, constants and operations. They depend on no address and no numbering, so every host gets the same.

use crate::llvm::{Global, Inst, Linkage, Opcode, Place, Type, TypeKind, Value};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

/// How many parts of a type or constant a label looks at.
const LABEL_PARTS: usize = 24;
/// How many parts the last tie-break looks at.
const DETAIL_PARTS: usize = 256;
const BYTES_PER_PART: usize = 16;

#[inline]
pub fn mix(first: u64, second: u64) -> u64 {
    xxh3_64(&(u128::from(second) << 64 | u128::from(first)).to_le_bytes())
}

/// The same for every order of `hashes`.
pub fn unordered(hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(0, u64::wrapping_add)
}

pub fn of_bytes(bytes: impl AsRef<[u8]>) -> u64 {
    xxh3_64(bytes.as_ref())
}

/// A name without the numbers that LLVM appends to keep it unique: `.12` and `.llvm.3456`.
pub fn without_numbers(mut name: &[u8]) -> &[u8] {
    loop {
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        match name[..name.len() - digits].strip_suffix(b".") {
            Some(rest) if digits > 0 => name = rest.strip_suffix(b".llvm").unwrap_or(rest),
            _ => return name,
        }
    }
}

/// The part of a symbol that outlasts a rebuild: no appended number, and no hash of Rust's legacy mangling.
pub fn stem(name: &[u8]) -> &[u8] {
    let name = without_numbers(name);
    match name.split_last_chunk::<20>() {
        Some((path, [b'1', b'7', b'h', hash @ .., b'E'])) if hash.iter().all(u8::is_ascii_hexdigit) => path,
        _ => name,
    }
}

pub fn has_rust_hash(name: &[u8]) -> bool {
    stem(name) != without_numbers(name)
}

/// Whether a global is data that only a compiler's counter names, such as `@.str.3`.
pub fn is_anonymous(global: Global) -> bool {
    global.is_variable() && global.linkage() == Linkage::Private || !global.has_name()
}

pub fn of_type(ty: Type) -> u64 {
    of_type_naming(ty, without_numbers)
}

fn of_type_naming(root: Type, part_of_name: impl Fn(&[u8]) -> &[u8]) -> u64 {
    let mut pending: SmallVec<Type, 4> = [root].into();
    let mut hash = 0;
    for _ in 0..LABEL_PARTS {
        let Some(ty) = pending.pop() else { break };
        let kind = ty.kind();
        let own = match kind {
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token | TypeKind::Function => 0,
            TypeKind::Integer => ty.int_width().map_or(0, u64::from),
            TypeKind::Pointer => ty.address_space().into(),
            TypeKind::Array | TypeKind::Vector | TypeKind::ScalableVector => {
                pending.extend(ty.element());
                ty.lanes().map_or_else(|| ty.array_length(), u64::from)
            }
            TypeKind::Struct => ty.struct_name().map(|name| of_bytes(part_of_name(name))).unwrap_or_else(|| {
                pending.extend(ty.fields());
                pending.len() as u64
            }),
            TypeKind::Float | TypeKind::TargetExtension | TypeKind::Other => of_bytes(ty.to_string()),
        };
        hash = mix(hash ^ kind as u64, own);
    }
    hash
}

/// Hashes the first `parts` parts of a constant, inline asm or metadata operand.
pub fn of_constant(root: Value, parts: usize, mut of_global: impl FnMut(Global) -> u64) -> u64 {
    let mut pending: SmallVec<Value, 4> = [root].into();
    let mut hash = 0;
    for _ in 0..parts {
        let Some(value) = pending.pop() else { break };
        let own = if let Some(global) = value.as_global() {
            of_global(global)
        } else if let Some(number) = value.as_unsigned() {
            mix(number as u64, (number >> 64) as u64)
        } else if let Some(asm) = value.as_inline_asm() {
            mix(of_bytes(asm.template()), of_bytes(asm.constraints()))
        } else {
            let mut undefined = 0;
            match value.as_constant() {
                Some(constant) if constant.is_block_address() => {}
                Some(constant) => {
                    undefined = u64::from(constant.is_undefined()) + u64::from(constant.is_poison());
                    pending.extend(constant.operands().take(parts).rev());
                }
                None => pending.extend(value.metadata_fields().into_iter().take(parts)),
            }
            mix(of_bytes(value.data(parts.saturating_mul(BYTES_PER_PART))), undefined)
        };
        hash = mix(hash, own ^ of_type(value.ty()));
    }
    hash
}

/// A constant as a label sees it. Anonymous data stands for its content, so that renumbering it renames nothing.
pub fn of_operand(constant: Value) -> u64 {
    let by_name = |global: Global| if is_anonymous(global) { 0 } else { of_bytes(stem(&global.name_bytes())) };
    of_constant(constant, LABEL_PARTS, |global| match global.initializer().filter(|_| is_anonymous(global)) {
        Some(content) => of_constant(*content, LABEL_PARTS, by_name),
        None => by_name(global),
    })
}

/// What an instruction does, whichever way its operands face. Flags, alignment, attributes and metadata are left out,
/// so that changing one changes one line.
pub fn of_operation(inst: Inst, opcode: Opcode) -> u64 {
    let variant = match opcode {
        Opcode::ICmp | Opcode::FCmp => inst.predicate().map_or(0, |test| test.max(test.mirrored()).number().into()),
        Opcode::Gep | Opcode::Alloca => inst.source_type().map_or(0, of_type),
        Opcode::Store => of_type(inst.operand(0).ty()),
        Opcode::AtomicRmw => inst.atomic_mode().into(),
        Opcode::ShuffleVector | Opcode::ExtractValue | Opcode::InsertValue => {
            inst.immediates().into_iter().fold(0, |hash, index| mix(hash, index as u64))
        }
        _ => 0,
    };
    mix(of_bytes(opcode.name()) ^ of_type(inst.ty()), variant)
}

/// What a label leaves out of an instruction, apart from debug info.
pub fn of_details(inst: Inst) -> u64 {
    let module = inst.function().module();
    let exactly = |value| of_constant(value, DETAIL_PARTS, |global| of_bytes(global.name_bytes()));
    let mut hash = mix(inst.flags().bits().into(), inst.alignment().unwrap_or(0).into());
    for ty in [inst.ty()].into_iter().chain(inst.source_type()) {
        hash = mix(hash, of_type_naming(ty, |name| name));
    }
    hash = mix(hash, unordered(inst.operands().filter(|operand| operand.as_constant().is_some()).map(exactly)));
    if let Some(call) = inst.as_call() {
        let attributes = Place::all(call.arguments().len()).flat_map(|place| call.attributes().at(place));
        hash = mix(hash ^ call.tail_kind() as u64, unordered(attributes.map(|each| of_bytes(each.to_string()))));
    }
    let attached = inst.metadata().into_iter().map(|(kind, node)| (module.metadata_kind_name(kind), node));
    let kept = attached.filter(|(kind, _)| kind != "DIAssignID" && kind != "heapallocsite");
    mix(hash, unordered(kept.map(|(kind, node)| mix(of_bytes(kind), exactly(module.metadata_value(node))))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stem_drops_only_what_a_rebuild_changes() {
        let stem = |name: &'static str| std::str::from_utf8(stem(name.as_bytes())).unwrap();
        assert_eq!(stem("helper.12.llvm.998"), "helper");
        assert_eq!(stem("_ZN4core3fmt5write17h5dd718cea3310548E.3"), "_ZN4core3fmt5write");
        assert_eq!(stem("llvm.smax.i32"), "llvm.smax.i32");
        assert_eq!(stem("sha256"), "sha256");
        assert_eq!(stem("dot."), "dot.");
    }
}
