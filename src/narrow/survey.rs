//! One reading of the function, from which plans are made under different premises.

use super::Job;
use super::facts::Facts;
use super::flow::{Flow, LoopId};
use super::graph::{Graph, NodeId};
use super::loops::{VectorLoop, VectorLoops};
use super::plan::{Piece, Planner};
use super::ranges::{Assumed, Ranges, Trust};
use super::scope;

pub struct Survey<'a> {
    pub job: &'a Job,
    pub graph: Graph,
    pub vector: VectorLoops,
    pub scope: Vec<NodeId>,
}

/// What narrowing would do if some ranges held.
pub struct Forecast {
    pub pieces: Vec<Piece>,
    /// What each vector loop would save, in instructions for each element.
    pub savings: Vec<f64>,
}

impl<'a> Survey<'a> {
    pub fn read(job: &'a Job) -> Self {
        let graph = Graph::read(Flow::read(job.analyses));
        let vector = VectorLoops::predict(&graph, job.analyses, job.vectorizer);
        let scope = scope::select(&graph, job, &vector);
        Self { job, graph, vector, scope }
    }

    pub fn facts(&self, assumed: &Assumed, trust: Trust) -> Facts<'_> {
        Facts::find(&self.graph, Ranges::find(&self.graph, self.job, &self.scope, assumed, trust), &self.scope)
    }

    pub fn planner<'b>(&'b self, facts: &'b Facts) -> Planner<'b> {
        Planner::new(facts, &self.job.costs, &self.vector, self.job.settings)
    }

    pub fn vector_loops(&self) -> impl Iterator<Item = (LoopId, &VectorLoop)> {
        self.vector.loops.iter().enumerate().filter_map(|(id, predicted)| Some((id, predicted.as_ref()?)))
    }

    pub fn forecast(&self, assumed: &Assumed) -> Forecast {
        let pieces = self.planner(&self.facts(assumed, Trust::Hopeful)).plan();
        let mut savings = vec![0.0; self.graph.flow.loops.len()];
        pieces.iter().flat_map(|piece| &piece.savings).for_each(|&(id, saving)| savings[id] += saving);
        Forecast { pieces, savings }
    }
}
