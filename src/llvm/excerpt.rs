//! Looking at one global while a pipeline runs, without disturbing it.

use super::prelude::*;
use std::marker::PhantomData;

/// A part of a module, copied into one of its own. It shares metadata with the original, so it must be dropped before
/// the next pass runs.
pub struct Excerpt {
    pub module: OwnedModule<'static>,
    /// Each original and its copy, which has no name. The copied global comes first, and then the stand-ins for the
    /// globals and the foreign block addresses that it uses.
    pub copies: Vec<(Value, Global)>,
}

impl Excerpt {
    fn new(module: Module, global: LLVMValueRef) -> Self {
        let mut raw = std::ptr::null_mut();
        let values = collect_pointers(|sink| raw = unsafe { WhittleExcerpt(module.0, global, sink) });
        let pairs = values.as_chunks().0.iter();
        let copies = pairs.map(|&[from, to]| unsafe { (Value::from_raw(from), Global::from_raw(to)) }).collect();
        Self { module: OwnedModule(Module(raw), PhantomData), copies }
    }
}

impl Module {
    /// A type with no name prints as a number, which depends on what else is in the module.
    pub fn name_numbered_types(self) {
        unsafe { WhittleNameNumberedTypes(self.0, "unnamed".into()) }
    }

    /// The target, the assembly and the named metadata.
    pub fn excerpt_without_globals(self) -> Excerpt {
        Excerpt::new(self, std::ptr::null_mut())
    }
}

impl Global {
    /// Changes whenever the text of the global does, and often when it does not. It differs from run to run.
    pub fn fingerprint(self) -> u64 {
        unsafe { WhittleFingerprint(self.raw()) }
    }

    pub fn excerpt(self) -> Excerpt {
        Excerpt::new(self.module(), self.raw())
    }
}
