//! The quick model's prices by instruction, for stages that work on the IR itself and not on a stream.

use super::{Frame, Prices};
use crate::llvm::{Block, Function, Inst};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct PriceList {
    insts: FxHashMap<Inst, f32>,
    penalties: FxHashMap<Block, f32>,
    functions: FxHashMap<Function, (f32, Frame)>,
}

impl PriceList {
    pub fn new(prices: &Prices) -> Self {
        let (stream, mut list) = (prices.stream, Self::default());
        list.insts.reserve(stream.nodes.len());
        for (pos, node) in (0..).zip(&stream.nodes) {
            list.insts.extend(node.inst.map(|inst| (inst, prices.bytes(pos..pos + 1))));
        }
        list.penalties.extend(stream.blocks.iter().map(|info| (info.block, prices.penalty(info.nodes.start))));
        for info in &stream.functions {
            list.functions.insert(info.function, (prices.bytes(info.nodes.clone()), prices.frame(info)));
        }
        list
    }

    pub fn bytes(&self, inst: Inst) -> f32 {
        self.insts.get(&inst).copied().unwrap_or(0.0)
    }

    /// The bytes that it is worth to keep one more instruction from running in `block`.
    pub fn penalty(&self, block: Block) -> f32 {
        self.penalties.get(&block).copied().unwrap_or(0.0)
    }

    /// Notes that `part` runs whenever `block` did.
    pub fn split(&mut self, block: Block, part: Block) {
        self.penalties.insert(part, self.penalty(block));
    }

    /// Less its frame.
    pub fn body_bytes(&self, function: Function) -> f32 {
        self.functions[&function].0
    }

    pub fn frame(&self, function: Function) -> Frame {
        self.functions[&function].1
    }

    /// Comes before an instruction is erased, since a new one may get its handle.
    pub fn forget(&mut self, inst: Inst) {
        self.insts.remove(&inst);
    }
}
