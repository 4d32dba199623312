//! Making a function that stands for code of several others.

use super::operation::Operations;
use super::properties;
use crate::llvm::{Attribute, Block, Call, Function, Inst, Linkage, Opcode, Place, Type, UnnamedAddress};

pub struct SharedBody {
    pub function: Function,
    operations: Operations,
}

impl SharedBody {
    /// An empty internal function that may run code of all `sources`.
    pub fn new(name: &str, ty: Type, sources: &[Function]) -> Self {
        let module = sources[0].module();
        let function = module.add_function(name, ty);
        function.set_linkage(Linkage::Internal);
        function.set_unnamed_address(UnnamedAddress::Global);
        properties::inherit(function, sources);
        sources.iter().any(|&source| function.add_subprogram_like(source));
        Self { function, operations: Operations::new(module) }
    }

    /// Appends one instruction that does the work of all `originals`. It has the operands of the first.
    pub fn append(&self, block: Block, originals: &[Inst]) -> Inst {
        let shared = originals[0].duplicate();
        shared.move_to_end(block);
        self.operations.detach(shared);
        for &other in &originals[1..] {
            self.operations.weaken(shared, other);
        }
        shared.locate_shared(originals);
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
