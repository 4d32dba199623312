//! Which code may run in another function's frame, and which operands may become parameters.
//!
//! These are allow-lists: what is not known to be safe stays where it is.

use crate::llvm::{
    Argument, Call, Comdat, Function, InlineAsm, Inst, Linkage, Module, Opcode, Place, TailKind, Type, TypeKind, Value,
};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mobility {
    Free,
    /// May move only along with all the rest of its function.
    WithFrame,
    Pinned,
}

/// An instruction that makes no code, which matching looks through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    LifetimeStart,
    LifetimeEnd,
    AliasScope,
    /// May be dropped at any time.
    Remark,
}

/// The static alloca that a lifetime marker names. LLVM 19 allows other pointers too.
pub fn marked_slot(marker: Inst) -> Option<Inst> {
    marker.as_call()?.arguments().next_back()?.as_inst().filter(|slot| slot.is_static_alloca())
}

pub fn hint(inst: Inst) -> Option<Hint> {
    match inst.intrinsic().filter(|_| inst.opcode() == Opcode::Call)? {
        "llvm.lifetime.start" => marked_slot(inst).and(Some(Hint::LifetimeStart)),
        "llvm.lifetime.end" => marked_slot(inst).and(Some(Hint::LifetimeEnd)),
        "llvm.experimental.noalias.scope.decl" => Some(Hint::AliasScope),
        "llvm.assume" | "llvm.dbg.value" | "llvm.dbg.declare" | "llvm.dbg.assign" | "llvm.dbg.label" => {
            Some(Hint::Remark)
        }
        _ => None,
    }
}

/// Conventions of ordinary calls: no interrupt or kernel entry, and no promise of tail calls.
pub fn is_ordinary_convention(convention: u32) -> bool {
    // C, fast, cold; preserve_most, preserve_all, swift, cxx_fast_tls; preserve_none;
    // x86 stdcall and fastcall, three of Arm's; thiscall; SysV, Win64, vectorcall; regcall; AArch64 vector.
    matches!(convention, 0 | 8 | 9 | 14..=17 | 21 | 64..=68 | 70 | 78..=80 | 92 | 97)
}

/// Why no code of this function may be shared, if so.
pub fn function_refusal(function: Function) -> Option<&'static str> {
    let by_attribute = |name: &str| match name {
        "optnone" | "optdebug" => Some("it is not to be optimized"),
        "naked" => Some("it is naked"),
        "nooutline" => Some("it is marked nooutline"),
        "loader-replaceable" | "hybrid_patchable" => Some("another function may take its place at run time"),
        "presplitcoroutine" => Some("it is a coroutine that is not split yet"),
        _ => name.starts_with("aarch64_").then_some("it has streaming or matrix state"),
    };
    let by_inst = |inst: Inst| match inst.opcode() {
        Opcode::CatchPad | Opcode::CleanupPad | Opcode::CatchSwitch => Some("it has funclets"),
        Opcode::Call | Opcode::Invoke => {
            let twice = inst.as_call()?.has_attribute(Place::Function, "returns_twice");
            (twice || inst.intrinsic() == Some("llvm.eh.sjlj.setjmp"))
                .then_some("it calls a function that returns twice")
        }
        _ => None,
    };
    if function.linkage() == Linkage::AvailableExternally {
        Some("its code is emitted elsewhere")
    } else if function.module().triple().starts_with("bpf") {
        Some("BPF limits what a call may pass, and its verifier relies on constants")
    } else if function.has_collector() {
        Some("a garbage collector scans its frame")
    } else if !is_ordinary_convention(function.convention()) {
        Some("its calling convention is special")
    } else {
        let attributes = function.attributes().at(Place::Function);
        attributes
            .iter()
            .find_map(|attribute| by_attribute(attribute.name()))
            .or_else(|| function.insts().find_map(by_inst))
    }
}

/// Whether a function of the same type can stand in for `function` by calling another with its arguments.
pub fn is_forwardable(function: Function) -> bool {
    const BOUND: [&str; 5] = ["inalloca", "preallocated", "swifterror", "swiftasync", "byref"];
    let attributes = function.attributes();
    let is_bound = |index| BOUND.iter().any(|name| attributes.has(Place::Parameter(index), name));
    let is_entry_point = attributes.at(Place::Function).iter().any(|attribute| is_entry_attribute(attribute.name()));
    !function.value_type().is_variadic()
        && !is_entry_point
        && !function.has_prefix_or_prologue_data()
        && !(0..function.arguments().len()).any(is_bound)
        && function.arguments().all(|argument| is_passable(argument.ty()))
}

/// Attributes under which entering or leaving a function does more than a call does.
pub fn is_entry_attribute(name: &str) -> bool {
    matches!(name, "interrupt" | "signal" | "no_caller_saved_registers" | "cmse_nonsecure_entry" | "returns_twice")
        || name.starts_with("instrument-function-")
}

/// Whether a callee may be handed memory of this function's frame, so that no call may be marked `tail`.
pub fn owns_memory(function: Function) -> bool {
    let attributes = function.attributes();
    let is_copy =
        |index| ["byval", "inalloca", "preallocated"].iter().any(|name| attributes.has(Place::Parameter(index), name));
    function.value_type().is_variadic()
        || (0..function.arguments().len()).any(is_copy)
        || function.insts().any(|inst| inst.opcode() == Opcode::Alloca)
}

/// Whether a value of this type can be a parameter or result.
pub fn is_passable(ty: Type) -> bool {
    use TypeKind::*;
    matches!(ty.kind(), Integer | Float | Pointer | Vector | Struct | Array) && ty.is_sized()
}

/// Whether a new call in `function` may hand on a value of this type. 32-bit x86 returns floats on the x87 stack, which
/// changes signalling NaNs, and with its registers turned off x86-64 cannot return them at all.
pub fn may_cross_call(function: Function, ty: Type) -> bool {
    if matches!(ty.scalar().kind(), TypeKind::Integer | TypeKind::Pointer) {
        return true;
    }
    let is_plain = |field: &Type| matches!(field.kind(), TypeKind::Integer | TypeKind::Pointer);
    if ty.kind() == TypeKind::Struct && ty.fields().iter().all(is_plain) {
        return true;
    }
    let triple = function.module().triple();
    let features = function.attributes().at(Place::Function).into_iter().find(|it| it.name() == "target-features");
    let mut features = features.iter().flat_map(|list| list.text().unwrap_or_default().split(|&byte| byte == b','));
    !matches!(triple.as_bytes(), [b'i', _, b'8', b'6', ..])
        && !features.any(|feature| matches!(feature, b"-sse" | b"-sse2" | b"-x87"))
}

/// Intrinsics that depend on nothing but their operands and memory, by the first word of their name.
#[rustfmt::skip]
const PORTABLE_INTRINSICS: &[&str] = &[
    "abs", "acos", "asin", "atan", "atan2", "bitreverse", "bswap", "canonicalize", "ceil", "copysign", "cos", "cosh",
    "ctlz", "ctpop", "cttz", "exp", "exp10", "exp2", "expect", "fabs", "floor", "fma", "fmuladd", "fptosi", "fptoui",
    "frexp", "fshl", "fshr", "ldexp", "llrint", "llround", "log", "log10", "log2", "lrint", "lround", "masked",
    "maximum", "maximumnum", "maxnum", "memcpy", "memmove", "memset", "minimum", "minimumnum", "minnum", "modf",
    "nearbyint", "pow", "powi", "prefetch", "ptrmask", "rint", "round", "roundeven", "sadd", "scmp", "sdiv", "sin",
    "sincos", "sinh", "smax", "smin", "smul", "sqrt", "sshl", "ssub", "tan", "tanh", "trap", "trunc", "uadd", "ucmp",
    "udiv", "umax", "umin", "umul", "ushl", "usub", "vector",
];

/// More of them, by the start of their name. Their constant operands stay as they are.
#[rustfmt::skip]
const RIGID_INTRINSICS: &[&str] = &[
    "is.fpclass", "load.relative", "threadlocal.address", "experimental.constrained.", "x86.sse", "x86.ssse3.",
    "x86.avx", "x86.bmi.", "x86.aesni.", "x86.pclmulqdq", "x86.sha", "aarch64.neon.", "aarch64.crc32", "arm.neon.",
];

pub fn is_portable_intrinsic(name: &str) -> bool {
    name.split('.').nth(1).is_some_and(|word| PORTABLE_INTRINSICS.contains(&word))
}

fn intrinsic_mobility(name: &str) -> Mobility {
    let rest = name.trim_start_matches("llvm.");
    if is_portable_intrinsic(name) || RIGID_INTRINSICS.iter().any(|start| rest.starts_with(start)) {
        Mobility::Free
    } else if matches!(rest, "eh.typeid.for" | "stacksave" | "stackrestore" | "lifetime.start" | "lifetime.end") {
        Mobility::WithFrame
    } else {
        Mobility::Pinned
    }
}

/// Assembly that computes from its operands alone, or that only pads or blocks optimization.
fn is_portable_asm(asm: InlineAsm) -> bool {
    const FRAME_REGISTERS: [&str; 14] =
        ["sp", "esp", "rsp", "bp", "ebp", "rbp", "rip", "fp", "lr", "pc", "ra", "x29", "x30", "r14"];
    let template = String::from_utf8_lossy(&asm.template()).to_lowercase();
    let constraints = String::from_utf8_lossy(&asm.constraints()).to_lowercase();
    let is_padding = |line: &str| line.is_empty() || line == "nop" || line.starts_with(".p2align");
    let words = |text: &str| text.split(|c: char| !c.is_alphanumeric()).any(|word| FRAME_REGISTERS.contains(&word));
    let is_plain = |line: &str| is_padding(line) || !asm.has_side_effects() && !line.contains([':', '.']);
    template.split(['\n', ';']).map(str::trim).all(is_plain) && !words(&template) && !words(&constraints)
}

fn call_mobility(call: Call) -> Mobility {
    const BOUND_CALL: [&str; 5] = ["convergent", "noduplicate", "nomerge", "returns_twice", "preallocated"];
    const BOUND_ARGUMENT: [&str; 4] = ["inalloca", "preallocated", "swifterror", "swiftasync"];
    let attributes = [Some(call.attributes()), call.target().map(Function::attributes)];
    let has_any = |place, names: &[&str]| {
        attributes.iter().flatten().flat_map(|list| list.at(place)).any(|attribute| names.contains(&attribute.name()))
    };
    let is_bound = call.tail_kind() == TailKind::MustTail
        || !is_ordinary_convention(call.convention())
        || has_any(Place::Function, &BOUND_CALL)
        || (0..call.arguments().len()).any(|index| has_any(Place::Parameter(index), &BOUND_ARGUMENT))
        || call.bundles().iter().any(|bundle| !matches!(&bundle.tag[..], b"kcfi" | b"ptrauth"))
        || call.callee().as_inline_asm().is_some_and(|asm| !is_portable_asm(asm));
    if is_bound { Mobility::Pinned } else { call.intrinsic().map_or(Mobility::Free, intrinsic_mobility) }
}

/// Judges the operation alone; `variable_is_bound` and `Tie` judge what it works on.
pub fn mobility(inst: Inst) -> Mobility {
    use Opcode::*;
    let ty = inst.ty();
    match inst.opcode() {
        _ if !ty.is_void() && !is_passable(ty) => Mobility::Pinned,
        Alloca if inst.is_special_alloca() => Mobility::Pinned,
        Alloca => Mobility::WithFrame,
        // The selector of a clause is numbered by the function.
        LandingPad if inst.operand_count() > 0 => Mobility::WithFrame,
        Call | Invoke => inst.as_call().map_or(Mobility::Pinned, call_mobility),
        Ret | Br | Switch | Unreachable | Resume | LandingPad | Phi | Select | Freeze | FNeg | ICmp | FCmp | Load
        | Store | Gep | Fence | CmpXchg | AtomicRmw | ExtractElement | InsertElement | ShuffleVector | ExtractValue
        | InsertValue => Mobility::Free,
        opcode if opcode.is_binary() || opcode.is_cast() => Mobility::Free,
        _ => Mobility::Pinned,
    }
}

/// Whether only a `ret` may follow, so that the rest of the block must stay too.
pub fn pins_rest_of_block(inst: Inst) -> bool {
    let is_bound = |call: Call| match call.tail_kind() {
        TailKind::MustTail => true,
        TailKind::Tail => !is_ordinary_convention(call.convention()),
        _ => call.intrinsic() == Some("llvm.experimental.deoptimize"),
    };
    inst.as_call().is_some_and(is_bound)
}

/// The globals and block addresses inside a constant.
pub fn symbols_in(constant: Value) -> Vec<Value> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![constant], FxHashSet::default());
    while let Some(part) = pending.pop() {
        if part.as_global().is_some() || part.as_constant().is_some_and(|part| part.is_block_address()) {
            found.push(part);
        } else {
            pending.extend(part.operands().filter(|&operand| seen.insert(operand)));
        }
    }
    found
}

/// Whether no other function may name this argument or result.
pub fn variable_is_bound(variable: Value) -> bool {
    let is_error_slot = |argument: Argument| {
        let function = argument.function();
        let index = function.arguments().take_while(|other| *other != argument).count();
        function.attributes().has(Place::Parameter(index), "swifterror")
    };
    !is_passable(variable.ty())
        || variable.as_argument().is_some_and(is_error_slot)
        || variable.as_inst().is_some_and(Inst::is_special_alloca)
}

/// Whose code may not take a constant along into a shared function.
#[derive(Clone, Copy)]
pub enum Tie {
    None,
    /// It names a local symbol that the linker may discard with this comdat. A use from outside shows that it will not.
    Comdat(Comdat),
    All,
}

impl Tie {
    pub fn of(constant: Value) -> Self {
        let symbols = if constant.as_constant().is_some() { symbols_in(constant) } else { Vec::new() };
        symbols.iter().fold(Self::None, |tie, symbol| match symbol.as_global() {
            None => Self::All,
            Some(global) => match (global.comdat().filter(|_| global.linkage().is_local()), tie) {
                (None, _) => tie,
                (Some(comdat), Self::None) => Self::Comdat(comdat),
                (Some(comdat), Self::Comdat(known)) if comdat == known => tie,
                _ => Self::All,
            },
        })
    }

    pub fn binds(self, user: Inst) -> bool {
        match self {
            Self::None => false,
            Self::Comdat(comdat) => user.function().comdat() == Some(comdat),
            Self::All => true,
        }
    }
}

/// The functions that look at who called them, so that a call of one must stay where it is.
pub fn caller_inspectors(module: Module) -> FxHashSet<Value> {
    let inspects = |name| matches!(name, "llvm.returnaddress" | "llvm.addressofreturnaddress" | "llvm.frameaddress");
    let uses = module
        .functions()
        .filter(|function| function.intrinsic().is_some_and(inspects))
        .flat_map(|function| function.users());
    uses.filter_map(Value::as_inst).map(|inst| inst.function().into()).collect()
}

/// Whether the module checks indirect calls or its target lacks them, so that a direct call may not become one.
pub fn checks_indirect_calls(module: Module) -> bool {
    let is_type_test = |function: Function| function.intrinsic().is_some_and(|name| name.contains("type."));
    ["kcfi", "cfguard", "Cross-DSO CFI", "CFI Canonical Jump Tables"].iter().any(|flag| module.has_flag(flag))
        || ["spir", "nvptx", "amdgcn", "r600", "dxil"].iter().any(|arch| module.triple().starts_with(arch))
        || module.functions().any(is_type_test)
}

/// Whether calls of it, or from it, are checked or signed in some way that a call through a pointer would escape.
pub fn has_special_calls(function: Function) -> bool {
    const CHECKED: [&str; 6] = ["alwaysinline", "dontcall-", "aarch64_", "ptrauth-", "cmse_", "nocf_check"];
    let is_special = |name: &str| is_entry_attribute(name) || CHECKED.iter().any(|start| name.starts_with(start));
    function.attributes().at(Place::Function).iter().any(|attribute| is_special(attribute.name()))
}

/// Whether a call through a pointer does all that this direct call does.
fn may_call_indirectly(call: Call, target: Function) -> bool {
    const ABI: [&str; 7] = ["zeroext", "signext", "inreg", "byval", "sret", "nest", "swiftself"];
    // The back end takes ABI attributes from a known callee too.
    let repeats_abi = |place| {
        let declared = target.attributes().at(place);
        declared
            .iter()
            .all(|attribute| !ABI.contains(&attribute.name()) || call.attributes().has(place, attribute.name()))
    };
    target.intrinsic().is_none()
        && target.convention() == call.convention()
        && !has_special_calls(target)
        && Place::all(call.arguments().len()).all(repeats_abi)
}

/// Whether a callee that is no variable must stay as it is, and so be equal in all copies.
pub fn callee_is_fixed(call: Call) -> bool {
    !call.target().is_some_and(|target| may_call_indirectly(call, target))
}

/// Whether a function may not count on a library, and may even be the `memcpy` or `__udivsi3` that it would call.
pub fn is_freestanding(function: Function) -> bool {
    function.attributes().at(Place::Function).iter().any(|attribute| attribute.name().starts_with("no-builtin"))
}

/// The same for any other operand. Some operations are expanded in place only while an operand is constant.
pub fn operand_is_fixed(inst: Inst, index: usize, is_freestanding: bool) -> bool {
    let operand = inst.operand(index);
    if operand.as_constant().is_none() || !is_passable(operand.ty()) {
        return true;
    }
    let Some(call) = inst.as_call() else {
        let is_wide = || inst.ty().scalar().int_width() > Some(8 * inst.function().module().pointer_bytes());
        return match inst.opcode() {
            Opcode::Gep => inst.is_struct_index(index),
            Opcode::Switch => index > 0,
            Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem => index == 1 && (is_freestanding || is_wide()),
            Opcode::Shl | Opcode::LShr | Opcode::AShr => index == 1 && is_freestanding && is_wide(),
            Opcode::Mul => is_freestanding,
            opcode => matches!(opcode, Opcode::Alloca | Opcode::LandingPad | Opcode::FRem),
        };
    };
    let is_rigid = |name: &str| {
        !is_portable_intrinsic(name)
            || name.ends_with(".inline")
            || ["llvm.expect", "llvm.pow", "llvm.ldexp"].iter().any(|start| name.starts_with(start))
            || is_freestanding && operand.ty().kind() != TypeKind::Pointer
    };
    index >= call.arguments().len()
        || call.callee().as_inline_asm().is_some()
        || call.intrinsic().is_some_and(|name| is_rigid(name) || call.has_attribute(Place::Parameter(index), "immarg"))
}
