//! Asks the real back end what functions compile to.
//!
//! A *batch* holds copies of functions, with their own target attributes. It is compiled in a context of its own, with
//! the host's options. Bytes are read from the object file (`object`), and frames, jumps and calls from the machine code.

pub mod object;
pub(super) mod promises;
mod readiness;

pub use readiness::obstacle;

use super::share::legality::hint;
use crate::llvm::backend::{Fact, Trial};
use crate::llvm::{Function, Host, Linkage, Module};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

const COPY_PREFIX: &str = "whittle.trial.";

/// What one function compiles to. The callee of an indirect call has an empty name.
#[derive(Clone, Default)]
pub struct Code {
    /// With its constants and unwind entry, and its share of what the machine outliner took from it.
    pub bytes: f32,
    /// The same, shared out among the functions that a linker would fold with it.
    pub folded_bytes: f32,
    pub frame_bytes: u64,
    pub divisions: usize,
    pub calls: Vec<String>,
    pub jumps: Vec<String>,
    pub library_calls: Vec<String>,
    /// False if its size depends on the other functions of its batch.
    pub stands_alone: bool,
}

pub type Measurements = FxHashMap<Function, Code>;

/// The instructions that make code, which are the same with and without debug info. A trial's time follows them.
pub fn length(function: Function) -> usize {
    function.insts().filter(|&inst| hint(inst).is_none()).count()
}

/// The functions that reach the object file, less the local ones that nothing uses.
pub fn module_code(module: Module) -> Batch {
    let is_emitted = |function: &Function| match function.linkage() {
        Linkage::AvailableExternally => false,
        linkage => !linkage.is_local() || function.is_used(),
    };
    Batch::of(module, module.definitions().filter(is_emitted))
}

pub fn module_bytes(module: Module, host: Host) -> Option<i64> {
    module_code(module).total_bytes(host)
}

pub struct Batch {
    trial: Trial,
    /// With the name of each copy.
    functions: IndexMap<Function, String>,
    copies_made: usize,
}

impl Batch {
    pub fn new(module: Module) -> Self {
        Self { trial: Trial::new(module), functions: IndexMap::new(), copies_made: 0 }
    }

    pub fn of(module: Module, functions: impl IntoIterator<Item = Function>) -> Self {
        let mut batch = Self::new(module);
        functions.into_iter().for_each(|function| batch.add(function));
        batch
    }

    /// Copies the function as it is now.
    pub fn add(&mut self, function: Function) {
        self.functions.entry(function).or_insert_with(|| {
            self.copies_made += 1;
            let name = format!("{COPY_PREFIX}{}", self.copies_made);
            self.trial.add(function, &name);
            name
        });
    }

    pub fn remove(&mut self, function: Function) {
        self.functions.swap_remove(&function).into_iter().for_each(|name| self.trial.remove(&name));
    }

    pub fn total_bytes(self, host: Host) -> Option<i64> {
        // Whole numbers add up alike in any order.
        Some(self.measure(host)?.values().map(|code| (256.0 * code.bytes) as i64).sum::<i64>() / 256)
    }

    /// `None` if the back end reports an error.
    pub fn measure(self, host: Host) -> Option<Measurements> {
        if self.functions.is_empty() {
            return Some(Measurements::default());
        }
        let started = std::time::Instant::now();
        let compiled = self.trial.compile(host)?;
        log::debug!(
            "{} functions, {} bytes of object, compiled in {:.1?}",
            self.functions.len(),
            compiled.object.len(),
            started.elapsed()
        );
        let mut codes: FxHashMap<String, Code> = FxHashMap::default();
        for (name, fact) in compiled.facts {
            let code = codes.entry(name).or_default();
            match fact {
                Fact::FrameBytes(bytes) => code.frame_bytes = bytes,
                Fact::Division => code.divisions += 1,
                Fact::Call(callee) => code.calls.push(callee),
                Fact::Jump(callee) => code.jumps.push(callee),
                Fact::LibraryCall(callee) => code.library_calls.push(callee),
            }
        }
        let weights = object::weigh(&compiled.object, |name| codes.contains_key(name)).ok()?;
        let twins = weights.values().map(|weight| weight.digest).counts();
        for (name, code) in &mut codes {
            let weight = weights.get(name)?;
            (code.bytes, code.folded_bytes) = (weight.bytes, weight.bytes / twins[&weight.digest] as f32);
        }
        let mut copies: Vec<Code> = self.functions.values().map(|name| codes.remove(name)).collect::<Option<_>>()?;
        absorb_outlined(&mut copies, &codes);
        Some(self.functions.into_keys().zip(copies).collect())
    }
}

/// Counts each function that the back end made, as the machine outliner does, as part of those that call it.
fn absorb_outlined(copies: &mut [Code], outlined: &FxHashMap<String, Code>) {
    let callees = copies.iter().flat_map(|code| code.calls.iter().chain(&code.jumps));
    let uses = callees.filter(|callee| outlined.contains_key(*callee)).cloned().counts();
    for code in copies {
        code.stands_alone = outlined.is_empty();
        let [calls, jumps] = [&mut code.calls, &mut code.jumps]
            .map(|callees| callees.extract_if(.., |it| outlined.contains_key(it)).collect_vec());
        for (name, is_jump) in calls.iter().map(|it| (it, false)).chain(jumps.iter().map(|it| (it, true))) {
            let (part, share) = (&outlined[name], outlined[name].bytes / uses[name] as f32);
            code.bytes += share;
            code.folded_bytes += share;
            code.divisions += part.divisions;
            code.library_calls.extend_from_slice(&part.library_calls);
            code.calls.extend_from_slice(&part.calls);
            if is_jump { &mut code.jumps } else { &mut code.calls }.extend_from_slice(&part.jumps);
        }
    }
}
