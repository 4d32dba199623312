//! What a pass tells the plugin about itself.

use crate::llvm::{Function, Host, Module};
use crate::options::Options;
use anyhow::Result;
use std::cell::RefCell;

/// What a run changed, which decides the analyses that stay valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Nothing,
    /// No block or edge was added, removed or redirected, and the blocks keep their order.
    Instructions,
    Anything,
}

/// No handle is `Send`, so a pass cannot keep one from one run to the next.
type Run<Unit> = Box<dyn Fn(Unit, Host) -> Result<Change> + Send>;

/// A pass with its options read.
pub enum Pass {
    Function(Run<Function>),
    Module(Run<Module>),
}

/// A place in the host's default pipelines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    /// Late in function simplification. Takes function passes only.
    ScalarOptimizerLate,
    /// Takes function passes only.
    VectorizerStart,
    OptimizerLast(Phase),
    /// Before a ThinLTO back end has optimized anything.
    ThinLtoEarly,
    FullLtoEarly,
    FullLtoLast,
}

impl Point {
    pub const OF_PLAIN_COMPILATION: [Point; 3] =
        [Point::ScalarOptimizerLate, Point::VectorizerStart, Point::OptimizerLast(Phase::Compile)];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The module goes straight to the back end.
    Compile,
    PreLink,
    PostLink,
    /// `Compile` or `PreLink`: LLVM 19 does not say.
    Unknown,
}

pub struct PassInfo {
    pub name: &'static str,
    pub build: fn(&mut Options) -> Result<Pass>,
    /// Runs on `optnone` functions too, and past `-opt-bisect-limit`.
    pub required: bool,
    /// The options with which the pass joins an optimizing pipeline at a point, if it does.
    pub automatic: fn(Point) -> Option<&'static str>,
}

thread_local! {
    static CURRENT_FUNCTION: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Records the function that an error report should name.
pub fn working_on(function: Function) {
    CURRENT_FUNCTION.set(Some(function.name()));
}

/// The last function given to `working_on`, once.
pub fn take_current_function() -> Option<String> {
    CURRENT_FUNCTION.take()
}
