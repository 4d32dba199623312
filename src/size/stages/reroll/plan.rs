//! Works out where a loop gets each leaf from, and what the loop would save.
//!
//! A leaf is the same in all turns, or a constant from a `Column`, or the result of a statement some turns ago. Such a
//! result waits in a *history*: a row of phis that shifts by one each turn. A history that no statement feeds is a queue
//! of values from before the loop. Where one turn breaks a pattern, the run is cut there and both parts are tried.

use super::align::align;
use super::statements::{Operation, Statement, Tree};
use crate::llvm::{Constant, Function, Inst, Type, Value};
use crate::size::estimate::{Model, PriceList, Term};
use crate::size::share::column::{Column, Storage};
use crate::size::share::stream::is_call;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::ops::Range;

const LONGEST_HISTORY: usize = 32;
/// More leaves than this that each need other values from before the loop cannot pay.
const MOST_QUEUES: usize = 32;
const LEAST_SAVING: f32 = 6.0;
/// At the default effort, a turn may run this share more instructions.
const QUICK_SLOWDOWN: f32 = 0.2;
/// A body is larger in a loop, where less of it folds.
const GROWTH: f32 = 1.1;

#[derive(Clone, Copy)]
pub enum Feed {
    Invariant(Value),
    /// With a number of bytes to add, if it is an offset.
    Column {
        column: usize,
        bias: Option<Value>,
    },
    /// Zero turns ago is this turn's own result.
    History {
        history: usize,
        turns_ago: usize,
    },
}

pub enum Step {
    /// An operation of the first turn, the number of its children, and its instruction in each turn.
    Operation {
        operation: Operation,
        children: usize,
        copies: Vec<Inst>,
    },
    Leaf(Feed),
}

pub struct History {
    pub ty: Type,
    /// Which statement of a turn feeds it.
    pub source: Option<usize>,
    /// What it held one turn before the first, two turns before, and so on, where any leaf reads that.
    pub initial: Vec<Option<Value>>,
}

pub struct Loop {
    pub statements: Range<usize>,
    pub turns: usize,
    /// One turn's trees, in preorder.
    pub steps: Vec<Step>,
    pub columns: Vec<Column>,
    pub histories: Vec<History>,
    /// The results that are used after the loop, and where its last turn has them.
    pub live_outs: Vec<(Inst, Feed)>,
    /// The roots of the statements, and all their instructions.
    pub roots: Vec<Inst>,
    pub owned: Vec<Inst>,
    pub saving: f32,
    pub penalty: f32,
}

impl Loop {
    pub fn worth(&self) -> f32 {
        self.saving - self.penalty
    }

    pub fn first_root(&self) -> Inst {
        self.roots[0]
    }
}

pub struct Planner<'a> {
    pub function: Function,
    pub prices: &'a PriceList,
    pub model: &'a Model,
    pub storage: Option<Storage>,
    pub may_add_tables: bool,
    pub is_quick: bool,
    pub weighs_cost: bool,
}

/// The number of turns before the place where a run should be cut.
struct Cut(usize);

impl Planner<'_> {
    /// The loops that pay in the run of `turns` from `start`. Takes what it looks at from `work`.
    pub fn plan(&self, all: &[Statement], start: usize, period: usize, turns: usize, work: &mut usize) -> Vec<Loop> {
        let run = &all[start..start + period * turns];
        let most_saving = run[period..].iter().map(|statement| statement.bytes).sum::<f32>() - self.counting_bytes();
        if *work < run.len() || self.weighs_cost && most_saving < LEAST_SAVING {
            return Vec::new();
        }
        let (nodes, mut loops) = (align(run, period), Vec::new());
        let mut pending = Vec::from([0..turns; 1]);
        while let Some(part) = pending.pop() {
            *work = work.saturating_sub(part.len() * period);
            if part.len() < 2 || *work == 0 {
                continue;
            }
            let range = start + part.start * period..start + part.end * period;
            match Draft::new(&all[range.clone()], period, self).finish(range, &nodes[part.clone()]) {
                Ok(plan) => loops.extend(Some(plan).filter(|plan| !self.weighs_cost || plan.worth() > LEAST_SAVING)),
                Err(Cut(turns)) => {
                    let at = part.start + turns.clamp(1, part.len() - 1);
                    pending.extend([part.start..at, at..part.end]);
                }
            }
        }
        loops
    }

    fn counting_bytes(&self) -> f32 {
        [Term::Zero, Term::Arithmetic, Term::Compare, Term::Branch].iter().map(|&term| self.model[term]).sum()
    }
}

struct Draft<'a> {
    planner: &'a Planner<'a>,
    statements: &'a [Statement],
    period: usize,
    turns: usize,
    /// The index of the statement that each root is.
    indices: FxHashMap<Value, usize>,
    columns: IndexMap<Vec<Constant>, Column>,
    histories: Vec<History>,
}

impl<'a> Draft<'a> {
    fn new(statements: &'a [Statement], period: usize, planner: &'a Planner) -> Self {
        let indices = statements.iter().map(|statement| statement.root.value()).zip(0..).collect();
        let turns = statements.len() / period;
        Self { planner, statements, period, turns, indices, columns: IndexMap::new(), histories: Vec::new() }
    }

    fn finish(mut self, range: Range<usize>, nodes: &[Vec<&Tree>]) -> Result<Loop, Cut> {
        let feeds = self.feeds(nodes)?;
        let mut live_outs = Vec::new();
        for (index, statement) in self.statements.iter().enumerate().filter(|(_, it)| it.last_use >= range.end) {
            let turns_ago = self.turns - 1 - index / self.period;
            if turns_ago > LONGEST_HISTORY {
                return Err(Cut(index / self.period + 1));
            }
            let history = self.history_of(index % self.period);
            live_outs.push((statement.root, self.reach_back(history, turns_ago)));
        }
        let step = |(at, node): (usize, &&Tree)| {
            let inst =
                |turn: &Vec<&Tree>| if let Operation::Inst(inst, _) = turn[at].operation { Some(inst) } else { None };
            feeds.get(&at).copied().map(Step::Leaf).unwrap_or_else(|| Step::Operation {
                operation: node.operation.clone(),
                children: node.children.len(),
                copies: nodes.iter().filter_map(inst).collect(),
            })
        };
        let spared = self.statements[self.period..].iter().map(|statement| statement.owned.len()).sum::<usize>();
        let (saving, penalty) = if self.planner.weighs_cost { self.weigh() } else { (spared as f32, 0.0) };
        Ok(Loop {
            statements: range,
            turns: self.turns,
            steps: nodes[0].iter().enumerate().map(step).collect(),
            columns: self.columns.into_values().collect(),
            histories: self.histories,
            live_outs,
            roots: self.statements.iter().map(|statement| statement.root).collect(),
            owned: self.statements.iter().flat_map(|statement| statement.owned.iter().copied()).collect(),
            saving,
            penalty,
        })
    }

    /// By the index of the leaf.
    fn feeds(&mut self, nodes: &[Vec<&Tree>]) -> Result<FxHashMap<usize, Feed>, Cut> {
        let (mut feeds, mut from_before) = (FxHashMap::default(), Vec::new());
        for (at, node) in nodes[0].iter().enumerate().filter(|(_, node)| node.leaf().is_some()) {
            let values = nodes.iter().filter_map(|turn| turn[at].leaf()).collect_vec();
            match self.feed(&values, matches!(node.operation, Operation::Offset(_)))? {
                Some(feed) => _ = feeds.insert(at, feed),
                None => from_before.push((at, values)),
            }
        }
        if from_before.len() > MOST_QUEUES {
            return Err(Cut(self.turns / 2));
        }
        // Each history that grows may come to hold the last value of another leaf.
        while !from_before.is_empty() {
            let known = from_before.iter().enumerate().find_map(|(at, (_, values))| Some((at, self.find(values)?)));
            let (at, values) = from_before.remove(known.map_or(0, |(at, _)| at));
            let (history, turns_ago) = known.map(|(_, found)| found).unwrap_or_else(|| {
                self.histories.push(History { ty: values[0].ty(), source: None, initial: Vec::new() });
                (self.histories.len() - 1, self.turns)
            });
            feeds.insert(at, self.follow(history, turns_ago, &values)?);
        }
        Ok(feeds)
    }

    /// `None` for values that differ, of which the last is from before the loop.
    fn feed(&mut self, values: &[Value], is_offset: bool) -> Result<Option<Feed>, Cut> {
        let last = values[self.turns - 1];
        let last_change = values.iter().rposition(|&value| value != last);
        if let Some(constants) = last_change.and(values.iter().map(|value| value.as_constant()).collect()) {
            return self.column(constants, is_offset).map(Some).ok_or(Cut(last_change.unwrap_or(0) + 1));
        }
        match (self.indices.get(&last).copied(), last_change) {
            (None, None) => Ok(Some(Feed::Invariant(last))),
            (Some(index), None) => Err(Cut(index / self.period + 1)),
            (_, Some(turn)) if turn + 2 < self.turns => Err(Cut(turn + 1)),
            (None, _) => Ok(None),
            (Some(index), _) => {
                let history = self.history_of(index % self.period);
                self.follow(history, self.turns - 1 - index / self.period, values).map(Some)
            }
        }
    }

    /// Offsets that differ by a constant share a column, and the constant folds into each access.
    fn column(&mut self, mut rows: Vec<Constant>, is_offset: bool) -> Option<Feed> {
        let least = rows.iter().filter_map(|row| row.as_signed()).min().filter(|_| is_offset);
        let bias = least.map(|least| *rows[0].ty().signed(least));
        for (row, least) in rows.iter_mut().zip(least.into_iter().cycle()) {
            *row = row.ty().signed(row.as_signed()? - least);
        }
        if !self.columns.contains_key(&rows) {
            let Planner { function, storage, .. } = *self.planner;
            let column = Column::new(rows.clone(), storage?, function)?;
            let is_open = !column.has_table() || self.planner.may_add_tables && !column.is_relocated();
            self.columns.insert(rows.clone(), is_open.then_some(column)?);
        }
        Some(Feed::Column { column: self.columns.get_index_of(&rows)?, bias })
    }

    fn history_of(&mut self, source: usize) -> usize {
        self.histories.iter().position(|history| history.source == Some(source)).unwrap_or_else(|| {
            let ty = self.statements[source].root.ty();
            self.histories.push(History { ty, source: Some(source), initial: Vec::new() });
            self.histories.len() - 1
        })
    }

    /// The history that starts with the last of `values` in it, and how far back the last turn would find that.
    fn find(&self, values: &[Value]) -> Option<(usize, usize)> {
        self.histories.iter().enumerate().find_map(|(index, history)| {
            let at = history.initial.iter().position(|&value| value == values.last().copied())?;
            let mut overlap = history.initial[at..].iter().zip(values.iter().rev());
            overlap.all(|(held, value)| held.is_none_or(|held| held == *value)).then_some((index, at + self.turns))
        })
    }

    /// Checks that each turn finds its value that far back in the history, which starts with those that come before.
    fn follow(&mut self, history: usize, turns_ago: usize, values: &[Value]) -> Result<Feed, Cut> {
        if turns_ago > LONGEST_HISTORY {
            return Err(Cut(self.turns / 2));
        }
        let feed = self.reach_back(history, turns_ago);
        let History { source, initial, .. } = &mut self.histories[history];
        for (turn, &value) in values.iter().enumerate().rev() {
            let index = self.indices.get(&value).copied();
            let holds = match turn.checked_sub(turns_ago) {
                Some(earlier) => index.is_some() && index == source.map(|source| earlier * self.period + source),
                None => index.is_none() && *initial[turns_ago - turn - 1].get_or_insert(value) == value,
            };
            if !holds {
                return Err(Cut(turn + 1));
            }
        }
        Ok(feed)
    }

    fn reach_back(&mut self, history: usize, turns_ago: usize) -> Feed {
        let initial = &mut self.histories[history].initial;
        initial.resize(initial.len().max(turns_ago), None);
        Feed::History { history, turns_ago }
    }

    /// The bytes that the loop saves, and the price of its time.
    fn weigh(&self) -> (f32, f32) {
        let Planner { model, prices, .. } = self.planner;
        let (turns, unrolled) =
            (self.turns as f32, self.statements.iter().map(|statement| statement.bytes).sum::<f32>());
        let phis = self.histories.iter().map(|history| history.initial.len()).sum::<usize>();
        // A single phi is updated in place.
        let moves = self.histories.iter().map(|history| history.initial.len().saturating_sub(1)).sum::<usize>() as f32;
        let makes_call = self.statements[..self.period].iter().any(|statement| is_call(statement.root));
        let registers = model.saved_registers + if makes_call { 0 } else { model.scratch_registers / 2 };
        let spilled = phis.saturating_sub(registers) as f32;
        let columns = || self.columns.values();
        let rolled = GROWTH * unrolled / turns
            + self.planner.counting_bytes()
            + if makes_call { model[Term::LiveAcrossCall] } else { 0.0 }
            + (moves + spilled + phis as f32 / 2.0) * model[Term::Move]
            + columns().map(|column| column.code_bytes(model) + column.data_bytes()).sum::<f32>();
        let look_ups = columns().map(|column| column.decoding_steps() + f32::from(u8::from(column.has_table())));
        let steps = 2.0 + (moves + spilled) / 2.0 + look_ups.sum::<f32>();
        let instructions = self.statements[..self.period].iter().map(|statement| statement.owned.len()).sum::<usize>();
        if self.planner.is_quick && steps > QUICK_SLOWDOWN * instructions as f32 {
            return (0.0, 0.0);
        }
        (unrolled - rolled, turns * steps * prices.penalty(self.statements[0].root.block()))
    }
}
