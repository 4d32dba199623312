//! Ranges from outside the function: constant tables, the callers of a local function, and what one returns.

use super::interval::Interval;
use super::op::{Op, Sign};
use super::range::Range;
use super::undef;
use crate::llvm::{Analyses, Argument, Bounds, Function, Inst, Opcode, Place, Table, Value};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

const LONGEST_TABLE: u64 = 4096;
/// These bound the work for one argument or callee, and the recursion.
const MOST_VALUES: u32 = 256;
const MOST_LEVELS: u32 = 10;
const MOST_BLOCKS: usize = 128;

pub struct Outside {
    analyses: Analyses,
    tables: RefCell<FxHashMap<Table, Option<Range>>>,
    /// By argument or callee.
    boundaries: RefCell<FxHashMap<Value, Range>>,
}

pub fn range_of_bounds(bounds: Bounds, width: u32) -> Range {
    let signed = Interval::new(bounds.least, bounds.greatest).meet(Interval::signed(bounds.signed_bits));
    let unsigned = Range::among(Interval::unsigned(bounds.unsigned_bits), Sign::Unsigned, width);
    Range::among(signed, Sign::Signed, width).meet(unsigned, width)
}

/// Whether all its callers are in this module, and its IR says all that it does.
fn is_closed(function: Function) -> bool {
    let has = |name| function.attributes().has(Place::Function, name);
    function.linkage().is_local() && !function.is_declaration() && !has("naked") && !has("presplitcoroutine")
}

fn closed_callee(value: Value) -> Option<Function> {
    value.as_call()?.target().filter(|&callee| is_closed(callee))
}

impl Outside {
    pub fn new(analyses: Analyses) -> Self {
        Self { analyses, tables: RefCell::default(), boundaries: RefCell::default() }
    }

    /// For a load from a table that holds only numbers.
    pub fn table_range(&self, load: Value) -> Option<Range> {
        let width = load.ty().int_width().filter(|&width| width <= 64)?;
        // A table in a section of its own may be calibration data, which is patched after linking.
        let is_readable = |table: &Table| table.length <= LONGEST_TABLE && table.variable.section().is_none();
        let table = load.as_inst()?.table().filter(is_readable)?;
        *self.tables.borrow_mut().entry(table).or_insert_with(|| {
            let add = |all: Range, entry: Option<i128>| Some(all.join(Range::wrapping(Interval::point(entry?), width)));
            table.entries().try_fold(Range::EMPTY, add).filter(|range| !range.is_empty())
        })
    }

    /// For a scalar load, argument or call.
    pub fn range(&self, value: Value) -> Option<Range> {
        let width = value.ty().int_width().filter(|&width| width <= 64)?;
        let argument = value.as_argument().filter(|argument| is_closed(argument.function()));
        let Some(key) = argument.map(|_| value).or_else(|| closed_callee(value).map(Value::from)) else {
            return self.table_range(value);
        };
        let find = || Walk { outside: self, budget: MOST_VALUES }.derived(value, width, MOST_LEVELS);
        Some(*self.boundaries.borrow_mut().entry(key).or_insert_with(|| find().unwrap_or(Range::full(width))))
    }
}

/// Evaluates a value of any function from its operands. It knows nothing of branches.
struct Walk<'a> {
    outside: &'a Outside,
    budget: u32,
}

impl Walk<'_> {
    /// `None` once the budget is spent.
    fn range(&mut self, value: Value, levels: u32) -> Option<Range> {
        let width = value.ty().int_width().filter(|&width| width <= 64)?;
        self.budget = self.budget.checked_sub(1)?;
        let is_leaf = value.as_inst().is_none_or(|inst| undef::is_leaf(Op::of(inst, true)));
        let bounds = is_leaf.then(|| self.outside.analyses.bounds(value, None));
        let known = bounds.map_or(Range::full(width), |bounds| range_of_bounds(bounds, width));
        let derived = levels.checked_sub(1).and_then(|levels| self.derived(value, width, levels));
        Some(derived.map_or(known, |derived| derived.meet(known, width)))
    }

    fn any_of(&mut self, mut values: impl Iterator<Item = Option<Value>>, width: u32, levels: u32) -> Option<Range> {
        let add = |all: Range, value: Option<Value>| {
            Some(all.join(self.range(value?, levels)?)).filter(|&all| all != Range::full(width))
        };
        values.try_fold(Range::EMPTY, add).filter(|range| !range.is_empty())
    }

    fn derived(&mut self, value: Value, width: u32, levels: u32) -> Option<Range> {
        if let Some(argument) = value.as_argument() {
            return self.passed(argument, width, levels);
        }
        if let Some(callee) = closed_callee(value) {
            callee.blocks().nth(MOST_BLOCKS).is_none().then_some(())?;
            let returns = callee.blocks().map(|block| block.terminator()).filter(|end| end.opcode() == Opcode::Ret);
            return self.any_of(returns.map(|end| Some(end.operand(0))), width, levels);
        }
        self.computed(value.as_inst()?, width, levels)
    }

    fn passed(&mut self, argument: Argument, width: u32, levels: u32) -> Option<Range> {
        let function = Some(argument.function()).filter(|&function| is_closed(function))?;
        let place = function.arguments().position(|other| other == argument)?;
        let values = function.uses().map(|site| {
            let call = site.user.as_call().filter(|call| call.target() == Some(function))?;
            (site.index + 1 == call.operand_count()).then(|| call.operand(place))
        });
        self.any_of(values, width, levels)
    }

    fn computed(&mut self, inst: Inst, width: u32, levels: u32) -> Option<Range> {
        match Op::of(inst, true) {
            Op::Opaque => self.outside.table_range(*inst),
            Op::Phi => self.any_of(inst.operands().map(Some), width, levels),
            Op::Select => self.any_of(inst.operands().skip(1).map(Some), width, levels),
            op @ (Op::Binary(_) | Op::Min(_) | Op::Max(_) | Op::Trunc | Op::Extend(_) | Op::Abs) => {
                let left = self.range(inst.operand(0), levels)?;
                let right = if op.is_cast() || op == Op::Abs { left } else { self.range(inst.operand(1), levels)? };
                Some(Range::of(op, inst.flags(), left, right, width))
            }
            _ => None,
        }
    }
}
