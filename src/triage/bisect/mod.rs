//! `whittle bisect`: the first run of a pass after which a program behaves differently.
//!
//! `pipeline` searches a pipeline that runs in this process, and `build` a real compiler's command line. Both are
//! binary searches, so of several faults that hide each other they find one. `spelling` then finds the shortest
//! pipeline that repeats the step.

mod build;
pub(super) mod pipeline;
mod spelling;

pub use build::{Test, of_build};
pub use pipeline::of_pipeline;
pub(super) use spelling::of_failed_pass as spellings_of_failed_pass;

use crate::interpret;
use crate::llvm::Context;
use anyhow::Result;
use serde::{Deserialize, Serialize};

/// The step that goes wrong.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Culprit {
    /// It counts from 1.
    pub step: usize,
    pub steps: usize,
    pub pass: String,
    /// Empty if a pass on the whole module left no clue.
    pub functions: Vec<String>,
    /// What the program does from then on.
    pub complaint: String,
    /// For a pass of Whittle's, the least `limit=` that goes wrong.
    pub rewrite: Option<usize>,
    /// The module just before and just after, where the compiler shows it.
    #[serde(skip)]
    pub before: Option<Vec<u8>>,
    #[serde(skip)]
    pub after: Option<Vec<u8>>,
}

pub struct Finding {
    pub culprit: Culprit,
    /// The module to write for the reducer.
    pub module: Option<Vec<u8>>,
    /// The options of `whittle reduce` under which that module goes wrong.
    pub reduce_options: Option<Vec<String>>,
    pub notes: Vec<String>,
}

impl Culprit {
    /// A plugin's pass may go by the name of its class.
    pub fn pass_name(&self) -> String {
        self.pass.replace("(anonymous namespace)::", "").replace("{anonymous}::", "")
    }

    /// Finds the function that a pass on several got wrong, by running both versions.
    fn blame_function(&mut self, budget: u64) -> Result<()> {
        if let (Some(before), Some(after), true) = (&self.before, &self.after, self.functions.len() != 1) {
            let context = Context::new();
            let (before, after) = (context.parse(before, "before")?, context.parse(after, "after")?);
            if let Some(innermost) = interpret::suspects(*before, *after, budget).pop() {
                self.functions = vec![innermost.function.name()];
            }
        }
        Ok(())
    }

    fn takes_limit(&self) -> bool {
        self.pass.starts_with("whittle-")
            && crate::plugin::foreign::expand_pipeline(&spelling::with_limit(&self.pass, &self.pass, 0)).is_ok()
    }
}

/// The least number in `right + 1..=wrong` that is wrong.
fn first_wrong(mut right: usize, mut wrong: usize, mut is_wrong: impl FnMut(usize) -> Result<bool>) -> Result<usize> {
    while wrong - right > 1 {
        let middle = right.midpoint(wrong);
        *if is_wrong(middle)? { &mut wrong } else { &mut right } = middle;
    }
    Ok(wrong)
}

/// The least limit on a pass's rewrites that is wrong, if a limit of zero is right.
fn first_wrong_rewrite(mut is_wrong: impl FnMut(usize) -> Result<bool>) -> Result<Option<usize>> {
    let mut right = None;
    for limit in [0, 8, 64, 1 << 10, 1 << 14, 1 << 20, 1 << 30] {
        if is_wrong(limit)? {
            return right.map(|right| first_wrong(right, limit, is_wrong)).transpose();
        }
        right = Some(limit);
    }
    Ok(None)
}
