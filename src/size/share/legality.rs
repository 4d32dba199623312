//! Which code may run in another function's frame, and which operands may become parameters.
//!
//! These are allow-lists: what is not known to be safe stays where it is.

use crate::analysis::references::symbols_in;
use crate::analysis::target::Target;
use crate::llvm::{
    Argument, Call, Comdat, Function, InlineAsm, Inst, Linkage, Module, Opcode, Place, TailKind, Type, TypeKind, Value,
};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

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
pub fn function_refusal(function: Function, target: Target) -> Option<&'static str> {
    let by_attribute = |name: &str| match name {
        "optnone" | "optdebug" => Some("it is not to be optimized"),
        "naked" => Some("it is naked"),
        "nooutline" => Some("it is marked nooutline"),
        "noipa" => Some("it is marked noipa"),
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
    let section_properties = function.module().metadata_kind("elf_section_properties");
    if function.linkage() == Linkage::AvailableExternally {
        Some("its code is emitted elsewhere")
    } else if target.is(&["bpf"]) {
        Some("BPF limits what a call may pass, and its verifier relies on constants")
    } else if function.metadata().iter().any(|(kind, _)| *kind == section_properties) {
        Some("its section has a special type")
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

/// Whether a value of this type can be a parameter or result, and so may have to go through memory.
pub fn is_passable(ty: Type) -> bool {
    // WebAssembly's references and those of some collectors live in these address spaces.
    const REFERENCES: [u32; 2] = [10, 20];
    let mut pending: SmallVec<Type, 4> = [ty].into();
    while let Some(part) = pending.pop() {
        match part.kind() {
            TypeKind::Integer | TypeKind::Float => {}
            TypeKind::Pointer if !REFERENCES.contains(&part.address_space()) => {}
            TypeKind::Vector | TypeKind::Array => pending.extend(part.element()),
            TypeKind::Struct if part.is_sized() => pending.extend(part.fields().into_iter().unique()),
            _ => return false,
        }
    }
    true
}

/// Which values a new call in one function may hand on.
#[derive(Clone, Copy)]
pub struct Passing {
    /// 32-bit x86 returns floats on the x87 stack, which changes signalling NaNs, and with its registers turned off
    /// x86-64 cannot return them at all.
    floats: bool,
    /// A WebAssembly global or table is named by each instruction, and has no address.
    other_address_spaces: bool,
}

impl Passing {
    pub fn of(function: Function, target: Target) -> Self {
        let features = function.attributes().get(Place::Function, "target-features");
        let mut features = features.iter().flat_map(|list| list.text().unwrap_or_default().split(|&byte| byte == b','));
        Self {
            floats: !target.is(&["i386"]) && !features.any(|feature| matches!(feature, b"-sse" | b"-sse2" | b"-x87")),
            other_address_spaces: !target.is(&["wasm"]),
        }
    }

    pub fn allows(self, ty: Type) -> bool {
        let is_plain = |part: Type| match part.scalar().kind() {
            // Vectors of bits are predicates or accumulators, which several targets cannot pass.
            TypeKind::Integer => !part.is_vector() || part.scalar().int_width() != Some(1),
            TypeKind::Pointer => part.scalar().address_space() == 0 || self.other_address_spaces,
            _ => self.floats,
        };
        if ty.kind() == TypeKind::Struct { ty.fields().into_iter().all(is_plain) } else { is_plain(ty) }
    }

    /// Whether a constant of this type has a value at all, which a select or a phi could choose.
    pub fn has_values_of(self, ty: Type) -> bool {
        ty.kind() != TypeKind::Pointer || self.allows(ty)
    }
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
    "pdep", "pext",
];

pub fn is_portable_intrinsic(name: &str) -> bool {
    name.split('.').nth(1).is_some_and(|word| PORTABLE_INTRINSICS.contains(&word))
}

fn intrinsic_mobility(name: &str) -> Mobility {
    let rest = name.trim_start_matches("llvm.");
    if is_portable_intrinsic(name) || RIGID_INTRINSICS.iter().any(|start| rest.starts_with(start)) {
        Mobility::Free
    } else if matches!(rest, "eh.typeid.for" | "stacksave" | "stackrestore") {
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

/// Parts of the names of library functions that record or walk their caller's frame, less case and underscores.
#[rustfmt::skip]
const FRAME_CAPTURES: [&str; 9] = [
    "getcontext", "swapcontext", "savecontext", "capturecontext", "savectx", "setjmp", "vfork", "backtrace",
    "stacktrace",
];

/// The functions that look at who called them, so that a call of one must stay where it is.
pub fn caller_inspectors(module: Module) -> FxHashSet<Value> {
    let captures = |function: &Function| {
        let is_named = || {
            let name = function.name().to_lowercase().replace('_', "");
            FRAME_CAPTURES.iter().any(|part| name.contains(part))
        };
        function.attributes().has(Place::Function, "naked")
            || function.is_declaration() && !function.attributes().has(Place::Function, "returns_twice") && is_named()
    };
    let inspects = |name| matches!(name, "llvm.returnaddress" | "llvm.addressofreturnaddress" | "llvm.frameaddress");
    let direct = module.functions().filter(|it| it.intrinsic().map_or_else(|| captures(it), inspects)).collect_vec();
    let wrappers = direct.iter().flat_map(|function| function.users()).filter_map(Value::as_inst).map(Inst::function);
    wrappers.chain(direct.iter().copied()).map(Into::into).collect()
}

/// Whether a function may not count on a library, and may even be the `memcpy` or `__udivsi3` that it would call.
pub fn is_freestanding(function: Function) -> bool {
    function.attributes().at(Place::Function).iter().any(|attribute| attribute.name().starts_with("no-builtin"))
}

/// Whether an operand other than the callee must be equal in all copies. Some operations are expanded in place only while an operand is constant.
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
            // A division by a constant is a product, whose time does not depend on a secret.
            opcode if opcode.is_division() => index == 1,
            Opcode::Shl | Opcode::LShr | Opcode::AShr => index == 1 && is_wide(),
            Opcode::Mul => is_freestanding,
            opcode => matches!(opcode, Opcode::Alloca | Opcode::LandingPad | Opcode::FRem),
        };
    };
    let is_rigid = |name: &str| {
        !is_portable_intrinsic(name)
            || name.ends_with(".inline")
            || matches!(name, "llvm.masked.sdiv" | "llvm.masked.udiv" | "llvm.masked.srem" | "llvm.masked.urem")
            || ["llvm.expect", "llvm.pow", "llvm.ldexp"].iter().any(|start| name.starts_with(start))
            || is_freestanding && operand.ty().kind() != TypeKind::Pointer
    };
    index >= call.arguments().len()
        || call.callee().as_inline_asm().is_some()
        || call.intrinsic().is_some_and(|name| is_rigid(name) || call.has_attribute(Place::Parameter(index), "immarg"))
}

/// Whether a phi in the same function may choose this operand. Stricter than for a parameter: a copy whose length is not
/// constant becomes a call.
pub fn operand_may_vary(inst: Inst, index: usize, passing: Passing, is_freestanding: bool) -> bool {
    let operand = inst.operand(index);
    let is_callee = inst.as_call().is_some() && index + 1 == inst.operand_count();
    match operand.as_constant() {
        _ if variable_is_bound(operand) || operand.as_inline_asm().is_some() || hint(inst).is_some() => false,
        None => true,
        Some(_) if is_callee || inst.intrinsic().is_some_and(|it| it.starts_with("llvm.mem")) && index == 2 => false,
        Some(_) => !operand_is_fixed(inst, index, is_freestanding) && passing.has_values_of(operand.ty()),
    }
}

/// Whether one instruction may run in place of several like it, in the same function.
pub fn may_join(inst: Inst, caller_inspectors: &FxHashSet<Value>) -> bool {
    match hint(inst) {
        Some(hint) => matches!(hint, Hint::LifetimeStart | Hint::LifetimeEnd),
        None => {
            mobility(inst) == Mobility::Free
                && !matches!(inst.opcode(), Opcode::Phi | Opcode::LandingPad)
                && !inst.as_call().is_some_and(|call| caller_inspectors.contains(&call.callee()))
                && !inst.previous().is_some_and(pins_rest_of_block)
        }
    }
}
