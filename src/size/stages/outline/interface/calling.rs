//! What the back end can make of a helper's calls.

use super::Interface;
use crate::llvm::{Opcode, Place, Type, TypeKind};
use crate::size::estimate::{Model, Prices};
use crate::size::share::body::extension;
use crate::size::share::stream::Pos;
use itertools::Itertools;
use std::ops::Range;

impl Interface {
    fn fits_registers(&self, model: &Model) -> bool {
        let registers =
            |(ty, _): &(Type, _)| ty.int_width().map_or(1, |bits| bits.div_ceil(model.register_bits) as usize);
        self.parameters.iter().map(registers).sum::<usize>() <= model.argument_registers
            && self.result_count() <= model.result_registers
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

    /// The offset in the regions of a call that the back end turned into a jump, and that would now keep its caller's
    /// frame. That can make bounded recursion overflow the stack.
    pub fn lost_tail_call(&self, prices: &Prices) -> Option<u32> {
        let stream = prices.stream;
        let host = |range: &Range<Pos>| stream.function_of(range.start);
        let is_jump = |pos: Pos| stream[pos].is_tail_call && stream[pos].opcode == Opcode::Call;
        let keeps_frames = || {
            self.exits.len() > 1
                || !self.fits_registers(prices.model)
                || !self.regions.ranges().map(|range| extension(host(&range).function, Place::Return)).all_equal()
        };
        let lost = |range: Range<Pos>| {
            let (offset, info) = (range.clone().position(is_jump)?, host(&range));
            let has_result_pointer = info.function.attributes().has(Place::Parameter(0), "sret");
            (info.owns_memory || has_result_pointer || keeps_frames()).then_some(offset as u32)
        };
        self.regions.ranges().filter_map(lost).min()
    }
}
