//! Lines a function up with a family, node by node.
//!
//! A diff finds the long runs that match in detail. Between those, dynamic programming weighs the bytes that a match
//! saves against the guard that each gap needs.

use super::family::{Column, Family};
use super::member::{Member, appearance};
use super::penalty::GUARD_STEPS;
use crate::llvm::Opcode;
use crate::size::estimate::{Prices, Term};
use crate::size::share::stream::{Operand, Pos, Role};
use imara_diff::{Algorithm, Diff, InternedInput};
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
        let symbols: Vec<u32> = self.member.nodes[nodes.clone()].iter().map(|&pos| stream[pos].symbol).collect();
        let stride = nodes.len() + 1;
        // For each pair of prefixes, the best score that ends in a match, and the best that ends in a gap.
        let mut table = vec![(f32::MIN, f32::MIN); (columns.len() + 1) * stride];
        // `f32::max` spends time on NaN.
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        let leave = |(matched, apart): (f32, f32)| larger(apart, matched - self.gap);
        table[0].0 = 0.0;
        table[1..stride].fill((f32::MIN, -self.gap));
        for (row, column) in columns.clone().enumerate() {
            let symbol = stream[self.columns[column].nodes[0]].symbol;
            let (above, here) = table[row * stride..].split_at_mut(stride);
            let mut left = leave(above[0]);
            here[0].1 = left;
            for (at, ((cell, pair), &own)) in here[1..].iter_mut().zip(above.windows(2)).zip(&symbols).enumerate() {
                left = larger(left, leave(pair[1]));
                cell.1 = left;
                if own == symbol {
                    cell.0 = larger(pair[0].0, pair[0].1) + self.score(column, nodes.start + at);
                    left = leave(*cell);
                }
            }
        }
        let first_new = self.pairs.len();
        let (mut row, mut at) = (columns.len(), nodes.len());
        let mut in_gap = false;
        while row > 0 && at > 0 {
            let (matched, apart) = table[row * stride + at];
            if matched > f32::MIN && matched - if in_gap { self.gap } else { 0.0 } >= apart {
                (row, at, in_gap) = (row - 1, at - 1, false);
                self.pairs.push((columns.start + row, nodes.start + at));
            } else if leave(table[(row - 1) * stride + at]) >= leave(table[row * stride + at - 1]) {
                (row, in_gap) = (row - 1, true);
            } else {
                (at, in_gap) = (at - 1, true);
            }
        }
        self.pairs[first_new..].reverse();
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
