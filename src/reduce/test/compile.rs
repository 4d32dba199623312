//! The built-in test: what `opt` and `llc` would do with a candidate.

use crate::llvm::surgery::BackEnd;
use crate::llvm::{Module, initialize_targets};
use crate::reduce::candidate::Candidate;
use anyhow::{Context, Result};

type RunPipeline<'a> = Box<dyn Fn(Module, &str) -> Result<()> + 'a>;

pub struct Compile<'a> {
    pipeline: Option<String>,
    run_pipeline: RunPipeline<'a>,
    triple: Option<String>,
}

impl<'a> Compile<'a> {
    /// Runs the pipeline, if any, and then the back end, if there is a triple. An empty one means the module's own.
    pub fn new(
        pipeline: Option<String>,
        run_pipeline: impl Fn(Module, &str) -> Result<()> + 'a,
        triple: Option<String>,
    ) -> Self {
        initialize_targets();
        Self { pipeline, run_pipeline: Box::new(run_pipeline), triple }
    }

    /// For a fork: a failure ends the process. An error means that the compilation could not start.
    pub(super) fn run(&self, candidate: &Candidate) -> Result<()> {
        candidate.read(|module| self.run_on(module))?
    }

    pub(super) fn run_on(&self, module: Module) -> Result<()> {
        if let Some(pipeline) = &self.pipeline {
            (self.run_pipeline)(module, pipeline).with_context(|| format!("bad pipeline '{pipeline}'"))?;
            if let Err(findings) = module.verify() {
                eprintln!("LLVM ERROR: the pipeline made invalid IR: {findings}");
                std::process::abort();
            }
        }
        if let Some(triple) = &self.triple {
            BackEnd::new(&if triple.is_empty() { module.triple() } else { triple.clone() })?.compile(module)?;
        }
        Ok(())
    }
}
