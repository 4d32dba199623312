//! Lines a function up with a family, node by node.
//!
//! Myers' diff finds the long runs that match in detail. Between those, `graph::alignment` weighs the bytes that a match
//! saves against the guard that each gap needs.

use super::family::{Column, Family};
use super::member::{Member, appearance};
use super::penalty::GUARD_STEPS;
use crate::graph::alignment::best_matches;
use crate::llvm::Opcode;
use crate::size::estimate::{Prices, Term};
use crate::size::share::stream::{Operand, Pos, Role};
use imara_diff::{Algorithm, Diff, InternedInput};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A shorter run of the diff may be chance.
const ANCHOR: usize = 8;
/// The most cells of the table for one gap. A larger gap is cut into pieces along its diagonal.
const MAX_CELLS: usize = 1 << 16;
/// What it costs, in guards, to choose between two operands.
const CONSTANT_CHOICE: f32 = 0.7;
const VARIABLE_CHOICE: f32 = 0.4;

struct Aligner<'a> {
    prices: &'a Prices<'a>,
    columns: &'a [Column],
    member: &'a Member<'a>,
    gap: f32,
    /// Matched column and index into the member's nodes, in order.
    pairs: Vec<(usize, usize)>,
}

/// The columns of `family` with `member` added as its next member.
pub fn align(prices: &Prices, family: &Family, member: &Member) -> Vec<Column> {
    let (columns, model) = (&family.columns[..], prices.model);
    let gap = model[Term::Compare] + model[Term::Branch] + model[Term::Immediate];
    let mut aligner = Aligner { prices, columns, member, gap, pairs: Vec::with_capacity(member.nodes.len()) };
    let symbol = |pos: Pos| prices.stream[pos].symbol;
    if columns.iter().map(|column| symbol(column.nodes[0])).eq(member.nodes.iter().map(|&pos| symbol(pos))) {
        aligner.pairs.extend((0..columns.len()).map(|at| (at, at)));
    } else {
        aligner.match_around_anchors();
    }
    aligner.drop_invokes_with_two_pads();
    aligner.drop_mixed_tail_calls();

    let bit = 1 << family.members.len();
    let alone = |at: usize| Column {
        members: bit,
        detail: member.details[at],
        nodes: [member.nodes[at]].into_iter().collect(),
    };
    let mut merged = Vec::with_capacity(columns.len() + member.nodes.len() - aligner.pairs.len());
    let (mut next_column, mut next_node) = (0, 0);
    for (column, node) in aligner.pairs {
        merged.extend_from_slice(&columns[next_column..column]);
        merged.extend((next_node..node).map(alone));
        let mut joined = columns[column].clone();
        joined.members |= bit;
        joined.nodes.push(member.nodes[node]);
        merged.push(joined);
        (next_column, next_node) = (column + 1, node + 1);
    }
    merged.extend_from_slice(&columns[next_column..]);
    merged.extend((next_node..member.nodes.len()).map(alone));
    merged
}

impl Aligner<'_> {
    fn match_around_anchors(&mut self) {
        let stream = self.prices.stream;
        let mut input: InternedInput<(u32, u32)> = InternedInput::default();
        input.update_before(self.columns.iter().map(|column| (stream[column.nodes[0]].symbol, column.detail)));
        input.update_after(
            self.member.nodes.iter().zip(&self.member.details).map(|(&pos, &detail)| (stream[pos].symbol, detail)),
        );
        let diff = Diff::compute(Algorithm::Myers, &input);
        let (width, height) = (self.columns.len(), self.member.nodes.len());
        let hunks =
            diff.hunks().map(|hunk| (hunk.before.start as usize, hunk.before.end as usize, hunk.after.end as usize));
        // The entry labels always match.
        self.pairs.push((0, 0));
        let (mut done, mut run) = ((1, 1), (0, 0));
        for (run_end, next_column, next_node) in hunks.chain([(width, width, height)]) {
            let skipped = usize::from(run == (0, 0));
            if run_end - run.0 >= ANCHOR {
                self.match_gap(done.0..run.0 + skipped, done.1..run.1 + skipped);
                self.pairs.extend((skipped..run_end - run.0).map(|step| (run.0 + step, run.1 + step)));
                done = (run_end, run.1 + run_end - run.0);
            }
            run = (next_column, next_node);
        }
        self.match_gap(done.0..width, done.1..height);
    }

    /// What it saves to let one instruction serve both.
    fn score(&self, column: usize, node: usize) -> f32 {
        let (prices, stream) = (self.prices, self.prices.stream);
        let (theirs, own) = (self.columns[column].nodes[0], self.member.nodes[node]);
        // Where the code runs often, a guard or a choice weighs more against the bytes of a match.
        let guard = self.gap + GUARD_STEPS * (prices.penalty(own) + prices.penalty(theirs));
        let bytes = (prices.bytes(own..own + 1) + 0.5) * self.gap / guard;
        if self.columns[column].detail == self.member.details[node] {
            return bytes;
        }
        let their_info = stream.function_of(theirs);
        let operands = stream.operands(theirs).iter().zip(stream.operands(own)).filter(|(a, _)| a.role != Role::Target);
        let differing = operands.filter(|(a, b)| {
            appearance(prices, their_info, a.source) != appearance(prices, self.member.info, b.source)
        });
        let penalty = |(a, b): (&Operand, &Operand)| match a.source.is_constant() || b.source.is_constant() {
            true => CONSTANT_CHOICE * self.gap + prices.passing_bytes(b.source, own),
            false => VARIABLE_CHOICE * self.gap,
        };
        bytes - differing.map(penalty).sum::<f32>()
    }

    fn match_gap(&mut self, columns: Range<usize>, nodes: Range<usize>) {
        let pieces = (columns.len() * nodes.len()).div_ceil(MAX_CELLS).isqrt() + 1;
        let pieces = if columns.len() * nodes.len() <= MAX_CELLS { 1 } else { pieces };
        let part = |range: &Range<usize>, piece: usize| {
            range.start + range.len() * piece / pieces..range.start + range.len() * (piece + 1) / pieces
        };
        for piece in 0..pieces {
            self.match_best(part(&columns, piece), part(&nodes, piece));
        }
    }

    /// The best alignment, where leaving a run of matches costs one guard.
    fn match_best(&mut self, columns: Range<usize>, nodes: Range<usize>) {
        if columns.is_empty() || nodes.is_empty() {
            return;
        }
        let stream = self.prices.stream;
        let theirs = self.columns[columns.clone()].iter().map(|column| stream[column.nodes[0]].symbol).collect_vec();
        let own = self.member.nodes[nodes.clone()].iter().map(|&pos| stream[pos].symbol).collect_vec();
        let pairs = best_matches(&theirs, &own, self.gap, |column, node| {
            self.score(columns.start + column, nodes.start + node)
        });
        self.pairs.extend(pairs.into_iter().map(|(column, node)| (columns.start + column, nodes.start + node)));
    }

    /// A tail call stays a jump only if no member has work left after it.
    fn drop_mixed_tail_calls(&mut self) {
        let is_tail_call = |pos: Pos| self.prices.stream[pos].is_tail_call;
        self.pairs
            .retain(|&(column, at)| is_tail_call(self.columns[column].nodes[0]) == is_tail_call(self.member.nodes[at]));
    }

    /// No guard can stand on an unwind edge.
    fn drop_invokes_with_two_pads(&mut self) {
        let stream = self.prices.stream;
        let node = |at: usize| self.member.nodes[at];
        let pads = self.pairs.iter().filter(|&&(_, at)| stream[node(at)].opcode == Opcode::LandingPad);
        let partners: FxHashMap<Pos, usize> = pads.map(|&(column, at)| (node(at), column)).collect();
        let pad_of = |invoke: Pos| stream.targets(invoke).last().expect("an invoke has a pad");
        self.pairs.retain(|&(column, at)| {
            let shares_pad =
                |partner: &usize| self.columns[*partner].nodes.contains(&pad_of(self.columns[column].nodes[0]));
            stream[node(at)].opcode != Opcode::Invoke || partners.get(&pad_of(node(at))).is_some_and(shares_pad)
        });
    }
}
