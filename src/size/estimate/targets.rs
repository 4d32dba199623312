//! What each target's code costs.

use super::Term;
use crate::analysis::target::{Target, has_machine_outliner};
use crate::llvm::Module;

#[derive(Clone)]
pub struct Model {
    weights: [f32; Term::ALL.len()],
    pub register_bits: u32,
    /// What one load or store of an expanded `memcpy` moves.
    pub copy_bits: u32,
    pub argument_registers: usize,
    pub result_registers: usize,
    /// Registers that a call keeps, and those that it does not.
    pub saved_registers: usize,
    pub scratch_registers: usize,
    /// The share of repeated code that the back end would not have outlined itself.
    pub outliner_discount: f32,
    /// Bytes that a rewrite must be seen to save at each place, where the weights are another target's.
    pub margin: f32,
    /// False where more arguments or results than registers may be refused by the back end.
    pub has_stack_abi: bool,
    /// False where the weights are another target's, so that no saving can be believed without a trial.
    pub is_fitted: bool,
    /// What the linker takes off each function, though a trial counts it.
    pub spared_bytes: f32,
}

impl std::ops::Index<Term> for Model {
    type Output = f32;
    fn index(&self, term: Term) -> &f32 {
        &self.weights[term as usize]
    }
}

/// One row for each term, with a column for each fitted target.
const WEIGHTS: &str = include_str!("weights.txt");

fn weights(column: &str) -> [f32; Term::ALL.len()] {
    let mut rows = WEIGHTS.lines().filter(|line| !line.starts_with('#')).map(str::split_whitespace);
    let index = rows.next().and_then(|mut head| head.position(|name| name == column)).expect("a fitted target");
    std::array::from_fn(|_| {
        rows.next().and_then(|mut row| row.nth(index)?.parse().ok()).expect("a weight for each term")
    })
}

impl Model {
    /// The variance in what the back end would have outlined of that many repeated bytes.
    pub fn outliner_variance(&self, repeated: f32) -> f32 {
        (2.2 * (1.0 - self.outliner_discount) * repeated).powi(2)
    }

    /// The same model, where the linker takes that many bytes off each function.
    pub fn sparing(mut self, bytes: f32) -> Self {
        self.weights[Term::Function as usize] = (self[Term::Function] - bytes).max(0.0);
        Self { spared_bytes: bytes, ..self }
    }

    /// A target with no weights of its own borrows those of a similar one. Unless its rewrites will be measured, they
    /// must then save by a wide margin.
    pub fn for_module(module: Module, is_measured: bool) -> Self {
        let (target, triple) = (Target::of(module), module.triple());
        let discount = if has_machine_outliner(module) { 0.9 } else { 1.0 };
        let is = |starts: &[&str]| target.is(starts);
        let x86_64 = Self {
            weights: weights("x86_64"),
            register_bits: 64,
            copy_bits: 128,
            argument_registers: if triple.contains("windows") { 4 } else { 6 },
            result_registers: 3,
            saved_registers: 6,
            scratch_registers: 9,
            outliner_discount: 1.0,
            margin: 0.0,
            has_stack_abi: true,
            is_fitted: true,
            spared_bytes: 0.0,
        };
        let risc = |column, arguments, results, saved, scratch, outliner_discount| Self {
            weights: weights(column),
            register_bits: 8 * module.pointer_bytes(),
            copy_bits: 16 * module.pointer_bytes(),
            argument_registers: arguments,
            result_registers: results,
            saved_registers: saved,
            scratch_registers: scratch,
            outliner_discount,
            ..x86_64
        };
        let borrowed = |model| Self { is_fitted: false, ..model };
        match () {
            _ if is(&["x86_64"]) => x86_64,
            _ if is(&["aarch64"]) => Self { copy_bits: 256, ..risc("aarch64", 8, 8, 10, 18, discount) },
            _ if is(&["thumb", "arm"]) => risc("thumb2", 4, 4, 8, 6, discount),
            _ if is(&["riscv"]) => risc("riscv64", 8, 2, 12, 15, discount),
            _ if is(&["wasm"]) => Self { register_bits: 64, copy_bits: 128, ..risc("wasm32", 1000, 1, 0, 1000, 1.0) },
            _ if is_measured && is(&["i386", "s390x"]) => borrowed(risc("x86_64", 5, 2, 4, 4, 1.0)),
            _ if is_measured && is(&["avr", "msp430"]) => borrowed(risc("aarch64", 4, 2, 8, 6, 1.0)),
            _ if is_measured => borrowed(risc("aarch64", 8, 2, 10, 12, 1.0)),
            _ => Self { margin: 8.0, has_stack_abi: false, ..borrowed(risc("thumb2", 4, 1, 4, 4, 0.6)) },
        }
    }
}
