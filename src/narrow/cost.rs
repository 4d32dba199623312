//! What an operation costs in a width: the target's estimate, but never less than the registers that it fills.

use super::op::{Op, Sign};
use crate::analysis::target::Target;
use crate::llvm::{Analyses, Module, Opcode, OperandKind, Place, Type};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// Assumed for explicit vectors where the target names no vector registers.
const USUAL_VECTOR_BITS: u32 = 128;
/// Stands for what the target cannot do, and keeps sums far from overflow.
const DEAREST: u64 = 4096;

/// The lanes are zero for a scalar.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Operation { op: Op, right: OperandKind, width: u32, lanes: u32 },
    Cast { opcode: Opcode, from: u32, to: u32, lanes: u32, of_load: bool },
    Conversion { sign: Sign, from: u32, to: Type, lanes: u32 },
}

pub struct Costs {
    analyses: Analyses,
    module: Module,
    /// The native integer widths, ascending.
    pub legal: Vec<u32>,
    pub register_bits: u32,
    /// Zero without vector registers.
    pub vector_bits: u32,
    pub is_for_size: bool,
    pub is_x86: bool,
    answers: RefCell<FxHashMap<Question, u64>>,
}

impl Costs {
    pub fn new(analyses: Analyses) -> Self {
        let module = analyses.function.module();
        let has = |name| analyses.function.attributes().has(Place::Function, name);
        let legal: Vec<_> = (1..=128).filter(|&width| module.is_legal_integer(width)).collect();
        let triple = module.triple();
        let register_bits = match legal.last() {
            // AVR lists register pairs as native, but computes a byte at a time.
            _ if triple.starts_with("avr") => 8,
            Some(&widest) => widest,
            None => module.pointer_bytes() * 8,
        };
        let vector_bits = Some(analyses.vector_register_bits()).filter(|&bits| bits >= 64 && !has("noimplicitfloat"));
        let (vector_bits, is_for_size) = (vector_bits.unwrap_or(0), analyses.function.is_for_size());
        let is_x86 = !triple.is_empty() && Target::of(module).is(&["x86_64", "i386"]);
        Self { analyses, module, legal, register_bits, vector_bits, is_for_size, is_x86, answers: RefCell::default() }
    }

    pub fn is_legal(&self, width: u32) -> bool {
        self.legal.contains(&width)
    }

    /// Whether one vector instruction gives the high halves of products. Targets have no query for this.
    pub fn has_high_product(&self, width: u32) -> bool {
        self.is_x86 && self.vector_bits > 0 && width == 16
    }

    pub fn operation(&self, op: Op, right: OperandKind, width: u32, lanes: u32) -> u64 {
        self.answer(Question::Operation { op, right, width, lanes })
    }

    /// A trunc, or an extension with `sign`. Nothing for equal widths.
    pub fn cast(&self, from: u32, to: u32, sign: Sign, lanes: u32, of_load: bool) -> u64 {
        let opcode = if from < to { sign.extension() } else { Opcode::Trunc };
        if from == to {
            0
        } else {
            self.answer(Question::Cast { opcode, from, to, lanes, of_load: of_load && from < to })
        }
    }

    /// To the floating-point type `to`.
    pub fn conversion(&self, sign: Sign, from: u32, to: Type, lanes: u32) -> u64 {
        self.answer(Question::Conversion { sign, from, to: to.scalar(), lanes })
    }

    fn answer(&self, question: Question) -> u64 {
        *self.answers.borrow_mut().entry(question).or_insert_with(|| self.ask(question).unwrap_or(DEAREST).min(DEAREST))
    }

    fn registers(&self, width: u32, lanes: u32) -> u64 {
        let vector_bits = u64::from(self.vector_bits.max(USUAL_VECTOR_BITS));
        match lanes {
            0 => width.div_ceil(self.register_bits).into(),
            _ => (u64::from(width) * u64::from(lanes)).div_ceil(vector_bits),
        }
    }

    fn ask(&self, question: Question) -> Option<u64> {
        let spread = |lane: Type, lanes| if lanes == 0 { lane } else { lane.vector(lanes) };
        let integer = |width, lanes| spread(self.module.int_type(width), lanes);
        match question {
            Question::Operation { op, right, width, lanes } => {
                let least = self.least_for(op, right, width, lanes);
                let estimate = match op {
                    _ if lanes == 0 && self.is_for_size => least,
                    // A product that could be narrowed has small factors, for which back ends have quick forms.
                    Op::Binary(Opcode::Mul) if (lanes, least) == (0, 1) || lanes > 0 && width == 32 => least,
                    Op::Binary(opcode) => self.analyses.binary_cost(opcode, integer(width, lanes), right)?,
                    Op::Compare(predicate) => self.analyses.compare_cost(predicate, integer(width, lanes))?,
                    Op::Select => self.analyses.select_cost(integer(width, lanes))?,
                    _ => match op.intrinsic() {
                        Some(name) => self.analyses.intrinsic_cost(name, integer(width, lanes))?,
                        None => least,
                    },
                };
                Some(estimate.max(least))
            }
            Question::Cast { opcode, from, to, lanes, of_load } => {
                let estimate = self.analyses.cast_cost(opcode, integer(from, lanes), integer(to, lanes), of_load)?;
                Some(match lanes {
                    0 if from > to => 0,
                    0 => estimate.max(self.registers(to, 0) - self.registers(from, 0)),
                    // One extending load fills each register.
                    _ if of_load && self.vector_bits > 0 => self.registers(to, lanes),
                    _ => estimate.max(self.registers(to, lanes)),
                })
            }
            // Hardware converts nothing narrower.
            Question::Conversion { sign, from: from @ ..32, to, lanes } if self.register_bits >= 32 => {
                let extension = Question::Cast { opcode: sign.extension(), from, to: 32, lanes, of_load: false };
                Some(
                    self.ask(extension)?
                        + self.ask(Question::Conversion { sign: Sign::Signed, from: 32, to, lanes })?,
                )
            }
            Question::Conversion { sign, from, to, lanes } => {
                let estimate =
                    self.analyses.cast_cost(sign.conversion(), integer(from, lanes), spread(to, lanes), false);
                Some(estimate?.max(self.registers(from, lanes)))
            }
        }
    }

    /// Targets often price an illegal scalar like a legal one, and a module may name no target at all.
    fn least_for(&self, op: Op, right: OperandKind, width: u32, lanes: u32) -> u64 {
        let registers = self.registers(width, lanes);
        if lanes > 0 {
            return registers;
        }
        let is_slow = width > 32 && right == OperandKind::Variable && !self.is_for_size;
        let work = match op {
            _ if op.is_division() && right != OperandKind::PowerOfTwo => {
                4 * (registers * registers + u64::from(is_slow))
            }
            Op::Binary(Opcode::Mul) => registers * registers,
            _ if op.is_shift() && right == OperandKind::Variable => registers * registers,
            _ => registers,
        };
        // In a wider register, the spare bits must be set right before anything reads them.
        let has_spare_bits = self.legal.last().is_some_and(|&widest| width < widest) && !self.is_legal(width);
        work + u64::from(has_spare_bits && !op.is_modular() && op != Op::Binary(Opcode::Shl))
    }
}
