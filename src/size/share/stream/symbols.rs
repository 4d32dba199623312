//! Numbers instructions so that one number is shared exactly by those that one instruction can stand for.

use crate::llvm::{AttributeListId, Call, Function, Inst, Opcode, TailKind, Type, Value};
use crate::size::share::callees::may_call_indirectly;
use crate::size::share::legality::{self, Mobility};
use crate::size::share::operation::Operations;
use crate::size::share::properties::{Environment, is_sanitized};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Default)]
pub struct Symbols {
    /// The description in hand, to which the reader adds the operands.
    pub key: Vec<u64>,
    numbers: FxHashMap<Vec<u64>, u32>,
    environments: IndexSet<Environment, FxBuildHasher>,
    environment: u32,
    is_sanitized: bool,
    /// What was worked out for calls that are alike: mobility, symbol, and whether the callee is fixed.
    calls: FxHashMap<CallKind, (Mobility, u32, bool)>,
}

/// All that legality reads of a callee.
#[derive(PartialEq, Eq, Hash)]
enum Callee {
    Variable,
    Plain { attributes: AttributeListId, convention: u32 },
    Special(Value),
}

#[derive(PartialEq, Eq, Hash)]
struct CallKind {
    callee: Callee,
    attributes: AttributeListId,
    shape: (Opcode, Type, u32, TailKind),
    environment: u32,
}

impl Symbols {
    /// Starts a function, and returns the number of its environment.
    pub fn enter(&mut self, function: Function) -> u32 {
        self.environment = self.environments.insert_full(Environment::of(function)).0 as u32;
        self.is_sanitized = is_sanitized(function);
        self.environment
    }

    fn begin(&mut self, first: u64) {
        self.key.clear();
        self.key.push(first);
    }

    /// The number of the description in hand.
    pub fn intern(&mut self) -> u32 {
        self.numbers.get(&self.key).copied().unwrap_or_else(|| {
            let symbol = self.numbers.len() as u32;
            self.numbers.insert(self.key.clone(), symbol);
            symbol
        })
    }

    pub fn describe_label(&mut self, is_entry: bool) {
        self.begin(self.environment.into());
        self.key.push(u64::MAX - u64::from(is_entry));
    }

    /// Starts a description. Returns the instruction's mobility, and whether its callee is fixed.
    pub fn describe(&mut self, inst: Inst, operations: &Operations) -> (Mobility, bool) {
        let Some(kind) = inst.as_call().and_then(|call| self.kind_of(call, operations)) else {
            return self.describe_anew(inst, operations);
        };
        let (mobility, operation, is_fixed) = self.calls.get(&kind).copied().unwrap_or_else(|| {
            let (mobility, is_fixed) = self.describe_anew(inst, operations);
            let known = (mobility, self.intern(), is_fixed);
            self.calls.insert(kind, known);
            known
        });
        self.begin(u64::MAX);
        self.key.push(operation.into());
        (mobility, is_fixed)
    }

    fn describe_anew(&mut self, inst: Inst, operations: &Operations) -> (Mobility, bool) {
        self.begin(self.environment.into());
        operations.describe(inst, &mut self.key);
        if self.is_sanitized {
            operations.describe_promises(inst, &mut self.key);
        }
        (legality::mobility(inst), inst.as_call().is_some_and(|call| !may_call_indirectly(call)))
    }

    /// `None` for a call with bundles or binding metadata, which are rare, and under a sanitizer.
    fn kind_of(&self, call: Call, operations: &Operations) -> Option<CallKind> {
        let other_operands = if call.opcode() == Opcode::Invoke { 3 } else { 1 };
        if call.operand_count() != call.arguments().len() + other_operands
            || operations.has_binding_metadata(*call)
            || self.is_sanitized
        {
            return None;
        }
        let callee = match (call.target().filter(|target| target.intrinsic().is_none()), call.callee()) {
            (Some(plain), _) => Callee::Plain { attributes: plain.attributes().id(), convention: plain.convention() },
            (_, callee) if callee.as_inst().is_some() || callee.as_argument().is_some() => Callee::Variable,
            (_, callee) => Callee::Special(callee),
        };
        let shape = (call.opcode(), call.function_type(), call.convention(), call.tail_kind());
        Some(CallKind { callee, attributes: call.attributes().id(), shape, environment: self.environment })
    }
}
