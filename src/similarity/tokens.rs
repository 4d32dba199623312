//! Spells a stream so that two regions have the same tokens exactly if their values and blocks map one to one.
//!
//! Each mention of a value or block *links* to the mention before it, or to its definition. A link that reaches out of
//! the region reads as "new here", as does any constant, so that inputs and constants are free to differ.

use super::repeats::Text;
use crate::llvm::Opcode;
use crate::share::legality::Mobility;
use crate::share::stream::{Operand, Pos, Role, Source, Stream};

/// Which constants must be equal as well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strictness {
    Shape,
    Callees,
    /// Callees, and constants that fold into an instruction, such as offsets.
    Immediates,
    Constants,
}

/// An earlier mention: an operand of a node, or else the node itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mention {
    /// Zero for none, since no region holds the first node.
    pos: Pos,
    slot: u32,
}

const DEFINITION: u32 = u32::MAX;
const NEVER: Mention = Mention { pos: 0, slot: 0 };

#[derive(Clone, Copy, Default)]
struct Order {
    /// Whether the first two operands are swapped for a region that starts at `settled_until` or before.
    early: bool,
    /// The same for a later start, where both are new, so that their next uses decide.
    late: bool,
    settled_until: Pos,
}

pub struct Tokens<'a> {
    stream: &'a Stream,
    /// For each operand of the stream.
    links: Vec<Mention>,
    /// For each label, the last branch to it before it.
    entries: Vec<Mention>,
    orders: Vec<Order>,
}

pub fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word ^ 0x9e37_79b9_7f4a_7c15) * 0xd1b5_4a32_d192_ed03;
    (product >> 64) as u64 ^ product as u64
}

impl<'a> Tokens<'a> {
    pub fn new(stream: &'a Stream) -> Self {
        let count = stream.nodes.len();
        let operands = if count == 0 { 0 } else { stream.operand_range(count as Pos - 1).end };
        let mut tokens = Self {
            stream,
            links: vec![NEVER; operands],
            entries: vec![NEVER; count],
            orders: vec![Order::default(); count],
        };
        let mut last = vec![NEVER; count + stream.leaves.len()];
        // The mention after each of the first two operands of a commutative node.
        let mut next = vec![[None; 2]; count];
        for pos in 0..count as Pos {
            tokens.entries[pos as usize] = last[pos as usize];
            for (slot, (at, operand)) in stream.operand_range(pos).zip(stream.operands(pos)).enumerate() {
                let index = match operand.source {
                    Source::Node(source) if operand.role == Role::Edge || tokens.is_defined_later(pos, operand) => {
                        tokens.links[at] = Mention { pos: source, slot: DEFINITION };
                        continue;
                    }
                    Source::Node(source) => source as usize,
                    Source::Argument(leaf) => count + leaf as usize,
                    Source::Constant(_) => continue,
                };
                let here = Mention { pos, slot: slot as u32 };
                let earlier = std::mem::replace(&mut last[index], here);
                tokens.links[at] = earlier;
                if earlier.slot < 2 && stream[earlier.pos].is_commutative {
                    next[earlier.pos as usize][earlier.slot as usize] = Some(here);
                }
            }
            last[pos as usize] = Mention { pos, slot: DEFINITION };
        }
        tokens.order_commutative_operands(&next);
        tokens
    }

    fn is_defined_later(&self, pos: Pos, operand: &Operand) -> bool {
        operand.role == Role::Value && operand.source.node().is_some_and(|source| source >= pos)
    }

    fn order_commutative_operands(&mut self, next: &[[Option<Mention>; 2]]) {
        let stream = self.stream;
        let commutative = || (0..stream.nodes.len() as Pos).filter(|&pos| stream[pos].is_commutative);
        // Where both operands meet again in another commutative node, that node's order holds for both.
        let is_pair = |a: Mention, b: Mention| a.pos == b.pos && a.slot.max(b.slot) < 2 && stream[a.pos].is_commutative;
        for pos in commutative().rev() {
            let operands = stream.operands(pos);
            self.orders[pos as usize].late = match next[pos as usize] {
                [Some(a), Some(b)] if is_pair(a, b) => self.orders[a.pos as usize].late != (a.slot == 1),
                [Some(a), Some(b)] => b < a,
                [None, None] => operands[0].source.is_constant() && !operands[1].source.is_constant(),
                [first, _] => first.is_none(),
            };
        }
        for pos in commutative() {
            let first = stream.operand_range(pos).start;
            let (a, b) = (self.links[first], self.links[first + 1]);
            let earlier = self.orders[a.pos as usize];
            let order = &mut self.orders[pos as usize];
            (order.early, order.settled_until) = match () {
                _ if b.pos == pos => (false, pos),
                _ if is_pair(a, b) => (earlier.early != (a.slot == 1), earlier.settled_until),
                _ => (b > a, a.pos.max(b.pos)),
            };
        }
    }

    /// Whether a match that starts at `start` reads the first two operands of `pos` in reverse.
    fn is_swapped(&self, start: Pos, pos: Pos) -> bool {
        let order = self.orders[pos as usize];
        if start <= order.settled_until { order.early } else { order.late }
    }

    fn canonical_slot(&self, start: Pos, pos: Pos, slot: usize) -> usize {
        if slot < 2 && self.is_swapped(start, pos) { 1 - slot } else { slot }
    }

    /// The operand of `pos` that stands at `slot` in a match that starts at `start`.
    pub fn operand(&self, start: Pos, pos: Pos, slot: usize) -> Operand {
        self.stream.operands(pos)[self.canonical_slot(start, pos, slot)]
    }

    pub fn at(&'a self, strictness: Strictness) -> Spelling<'a> {
        Spelling { tokens: self, strictness }
    }
}

pub struct Spelling<'a> {
    tokens: &'a Tokens<'a>,
    strictness: Strictness,
}

impl Spelling<'_> {
    fn binds(&self, pos: Pos, operand: &Operand) -> bool {
        let node = &self.tokens.stream[pos];
        let needed = match node.opcode {
            _ if operand.role == Role::Callee => Strictness::Callees,
            Opcode::Phi | Opcode::Ret | Opcode::Store | Opcode::Select => Strictness::Constants,
            _ if node.is_call => Strictness::Constants,
            _ => Strictness::Immediates,
        };
        self.strictness >= needed
    }

    fn link_word(&self, start: Pos, pos: Pos, link: Mention) -> u64 {
        if link.pos < start {
            return 0;
        }
        let slot = self.tokens.canonical_slot(start, link.pos, link.slot as usize);
        u64::from(pos.wrapping_sub(link.pos)) << 32 | (slot as u64 ^ 1 << 31)
    }
}

impl Text for Spelling<'_> {
    fn length(&self) -> u32 {
        self.tokens.stream.nodes.len() as u32
    }

    fn symbol(&self, pos: Pos) -> Option<u32> {
        let (stream, node) = (self.tokens.stream, &self.tokens.stream[pos]);
        if node.mobility != Mobility::Free {
            return None;
        }
        if self.strictness == Strictness::Shape {
            return Some(node.symbol);
        }
        let spell = |operand: &Operand| match operand.source {
            Source::Constant(leaf) if self.binds(pos, operand) => {
                let place = if node.is_commutative && operand.index < 2 || node.opcode == Opcode::Phi {
                    0
                } else {
                    operand.index
                };
                mix(leaf.into(), u64::from(place) << 32) as u32
            }
            _ => 0,
        };
        Some(stream.operands(pos).iter().map(spell).fold(node.symbol, u32::wrapping_add))
    }

    fn token(&self, start: Pos, pos: Pos) -> u64 {
        let tokens = self.tokens;
        let (node, range) = (&tokens.stream[pos], tokens.stream.operand_range(pos));
        let mut hash = mix(node.symbol.into(), (range.len() as u64) << 32);
        if node.is_label() {
            hash = mix(hash, self.link_word(start, pos, tokens.entries[pos as usize]));
        }
        for slot in 0..range.len() {
            let slot = tokens.canonical_slot(start, pos, slot);
            let operand = &tokens.stream.operands(pos)[slot];
            hash = match operand.source {
                Source::Constant(leaf) if self.binds(pos, operand) => mix(hash, !u64::from(leaf)),
                _ => mix(hash, self.link_word(start, pos, tokens.links[range.start + slot])),
            };
        }
        hash >> 1
    }

    fn links(&self, pos: Pos) -> impl Iterator<Item = u32> {
        let operands = &self.tokens.links[self.tokens.stream.operand_range(pos)];
        operands.iter().chain([&self.tokens.entries[pos as usize]]).filter_map(move |link| pos.checked_sub(link.pos))
    }

    fn may_start(&self, pos: Pos) -> bool {
        let node = &self.tokens.stream[pos];
        let is_loop_header = node.inst.is_none() && self.tokens.stream.block_of(pos).entries.last > pos;
        is_loop_header || !node.is_label() && node.opcode != Opcode::Phi
    }
}
