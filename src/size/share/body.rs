//! Making a function that stands for code of several others.

use super::legality::owns_memory;
use super::operation::Operations;
use super::properties;
use crate::analysis::target::Target;
use crate::llvm::backend::ObjectFormat;
use crate::llvm::{
    Attribute, Block, Builder, Call, Function, Inst, Linkage, Opcode, Place, TailKind, Type, UnnamedAddress, Value,
};

pub struct SharedBody {
    pub function: Function,
    operations: Operations,
}

impl SharedBody {
    /// An empty internal function that may run code of all `sources`. It is named after the first, with `suffix`.
    pub fn new(suffix: &str, ty: Type, sources: &[Function]) -> Self {
        let module = sources[0].module();
        let function = module.add_function("", ty);
        function.set_name([&stem(sources[0]), suffix.as_bytes()].concat());
        function.set_linkage(Linkage::Internal);
        function.set_unnamed_address(UnnamedAddress::Global);
        properties::inherit(function, sources);
        sources.iter().any(|&source| function.add_subprogram_like(source, suffix));
        Self { function, operations: Operations::new(module) }
    }

    /// Appends one instruction that does the work of all `originals`. It has the operands and the source line of the first.
    pub fn append(&self, block: Block, originals: &[Inst]) -> Inst {
        let shared = originals[0].duplicate();
        shared.move_to_end(block);
        self.operations.detach(shared);
        for &other in &originals[1..] {
            self.operations.weaken(shared, other);
        }
        originals.iter().any(|&original| shared.locate_like(original));
        if shared.opcode().is_pad() || shared.opcode() == Opcode::Resume {
            self.function.set_personality(originals[0].function().personality().expect("a pad needs a personality"));
        }
        shared
    }

    /// Says at `place` how a small integer is extended, if all `sources` say the same at their own places.
    pub fn keep_extension(&self, place: Place, sources: impl IntoIterator<Item = (Function, Place)>) {
        let mut extensions = sources.into_iter().map(|(source, place)| extension(source, place));
        if let Some(first) = extensions.next().flatten()
            && extensions.all(|other| other == Some(first))
        {
            self.function.attributes().add(place, first);
        }
    }
}

/// The part of a function's name that a local symbol may have too.
pub fn stem(function: Function) -> Vec<u8> {
    let mut name = function.name_bytes();
    // In ELF, `name@VERSION` is a versioned symbol.
    if Target::of(function.module()).format() == ObjectFormat::Elf {
        name.truncate(name.iter().position(|&byte| byte == b'@').unwrap_or(name.len()));
    }
    if name.is_empty() || name == b"llvm" { b"shared".into() } else { name }
}

pub fn extension(function: Function, place: Place) -> Option<Attribute> {
    ["zeroext", "signext"].iter().find_map(|name| function.attributes().get(place, name))
}

/// Gives a new call of a shared function what the callee and the caller demand of it.
pub fn complete_call(call: Call, callee: Function) {
    for place in Place::all(callee.arguments().len()) {
        if let Some(attribute) = extension(callee, place) {
            call.attributes().add(place, attribute);
        }
    }
    if let Some(strict) = call.function().attributes().get(Place::Function, "strictfp") {
        call.attributes().add(Place::Function, strict);
    }
    call.ensure_location();
}

/// Gives `function`, whose body is cleared, one that calls `body`.
pub fn make_thunk(function: Function, body: Function, arguments: &[Value]) -> Call {
    let builder = Builder::at_end(function.append_block(""));
    let call = builder.call(body, arguments);
    complete_call(call, body);
    builder.located_like(*call).ret(Some(call.value()).filter(|result| !result.ty().is_void()));
    if !owns_memory(function) {
        call.set_tail_kind(TailKind::Tail);
    }
    call
}
