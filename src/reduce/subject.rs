//! What one search runs over.

use super::candidate::Snapshot;
use super::reductions::{Reduction, Role};
use crate::llvm::Module;
use std::ops::Range;
use std::rc::Rc;

pub enum Subject {
    /// The sites of the best module, numbered anew after each gain.
    Sites(&'static Reduction),
    /// The sites of `base` that are still `open`, in order. Each try applies the others again, with its window.
    Replayed { reduction: &'static Reduction, base: Rc<Snapshot>, open: Vec<usize> },
    /// Each of these is one site, which applies all of its own.
    Reductions(Vec<&'static Reduction>),
}

impl Subject {
    pub fn new(reduction: &'static Reduction, best: &Rc<Snapshot>) -> Self {
        match reduction.role {
            Role::Replayed => Self::Replayed {
                reduction,
                base: best.clone(),
                open: Vec::from_iter(0..reduction.count(best.module())),
            },
            _ => Self::Sites(reduction),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Sites(reduction) | Self::Replayed { reduction, .. } => reduction.name,
            Self::Reductions(_) => "tidying",
        }
    }

    pub fn includes(&self, name: &str) -> bool {
        self.name() == name || matches!(self, Self::Reductions(all) if all.iter().any(|one| one.name == name))
    }

    pub fn count(&self, best: &Snapshot) -> usize {
        match self {
            Self::Sites(reduction) => reduction.count(best.module()),
            Self::Replayed { open, .. } => open.len(),
            Self::Reductions(reductions) => reductions.len(),
        }
    }

    /// Shows `with` a module to which the window is applied.
    pub fn apply<T>(&self, best: &Snapshot, window: Range<usize>, with: impl FnOnce(Module) -> T) -> T {
        let base = if let Self::Replayed { base, .. } = self { base } else { best };
        base.copy(|module| {
            match self {
                Self::Sites(reduction) => _ = reduction.apply(module, &|site| window.contains(&site)),
                Self::Replayed { reduction, open, .. } => {
                    reduction
                        .apply(module, &|site| open.binary_search(&site).ok().is_none_or(|at| window.contains(&at)));
                }
                Self::Reductions(all) => {
                    all[window].iter().for_each(|reduction| _ = reduction.apply(module, &|_| true))
                }
            }
            with(module)
        })
    }

    /// Notes that the best module now has the window applied.
    pub fn commit(&mut self, window: Range<usize>) {
        match self {
            Self::Sites(_) => {}
            Self::Replayed { open, .. } => _ = open.drain(window),
            Self::Reductions(reductions) => _ = reductions.drain(window),
        }
    }
}
