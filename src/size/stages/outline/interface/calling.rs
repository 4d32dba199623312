//! What the back end can make of a helper's calls.

use super::Interface;
use crate::llvm::{Opcode, Type, TypeKind};
use crate::size::estimate::{Model, Prices};
use crate::size::share::stream::Pos;
use std::ops::Range;

impl Interface {
    fn fits_registers(&self, model: &Model) -> bool {
        self.parameters.len() <= model.argument_registers && self.result_count() <= model.result_registers
    }

    /// The types of the parameters and results.
    pub(super) fn crossing_types(&self) -> impl Iterator<Item = Type> {
        self.parameters.iter().map(|(ty, _)| *ty).chain(self.fields.iter().map(|field| field.ty))
    }

    /// Whether the back end is sure to compile the helper's signature.
    pub fn is_callable(&self, model: &Model) -> bool {
        let is_plain = |ty: Type| {
            matches!(ty.kind(), TypeKind::Pointer | TypeKind::Float) || ty.int_width().is_some_and(|bits| bits <= 64)
        };
        model.has_stack_abi || self.fits_registers(model) && self.crossing_types().all(is_plain)
    }

    /// Whether a call that the back end turned into a jump would now keep its caller's frame, which can make bounded
    /// recursion overflow the stack.
    pub fn loses_tail_call(&self, prices: &Prices) -> bool {
        let stream = prices.stream;
        let is_at_risk = |range: Range<Pos>| {
            let keeps_frame = self.exits.len() > 1
                || !self.fits_registers(prices.model)
                || stream.function_of(range.start).owns_memory;
            keeps_frame && range.into_iter().any(|pos| stream[pos].is_tail_call && stream[pos].opcode == Opcode::Call)
        };
        self.regions.ranges().any(is_at_risk)
    }
}
