//! Spells a stream so that two regions have the same tokens exactly if their values and blocks map one to one.
//!
//! Each mention of a value or block *links* to the mention before it, or to its definition. A link that reaches out of
//! the region reads as "new here", as does any constant, so that inputs and constants are free to differ.

use super::repeats::{ENDED, LINK_BITS, Text};
use crate::analysis::hash::mix;
use crate::llvm::Opcode;
use crate::size::share::legality::Mobility;
use crate::size::share::stream::{Node, Operand, Pos, Role, Source, Stream};
use std::num::NonZeroU64;
use std::ops::Range;

/// Which constants must be equal as well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    Shape,
    /// Callees, and constants that fold into an instruction, such as offsets.
    Immediates,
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

    /// The operand of `pos` that stands at `slot` in a match that starts at `start`.
    pub fn operand(&self, start: Pos, pos: Pos, slot: usize) -> Operand {
        let is_swapped = slot < 2 && self.stream[pos].is_commutative && self.is_swapped(start, pos);
        self.stream.operands(pos)[slot ^ usize::from(is_swapped)]
    }

    pub fn at(&'a self, strictness: Strictness) -> Spelling<'a> {
        let stream = self.stream;
        let letter = |pos: Pos| {
            let (node, range) = (&stream[pos], stream.operand_range(pos));
            let spell = |operand: &Operand| match operand.source {
                Source::Constant(leaf) if strictness == Strictness::Immediates && is_immediate(node, operand) => {
                    let is_free = node.is_commutative && operand.index < 2 || node.opcode == Opcode::Phi;
                    mix(leaf.into(), u64::from(if is_free { 0 } else { operand.index }) << 32)
                }
                _ => 0,
            };
            let own = mix(node.symbol.into(), (range.len() as u64) << 32);
            let symbol = stream.operands(pos).iter().map(spell).fold(own, u64::wrapping_add);
            let is_loop_header = node.inst.is_none() && stream.block_of(pos).entries.last > pos;
            let entry = node.is_label().then(|| &self.entries[pos as usize]);
            Letter {
                symbol: NonZeroU64::new(symbol | 1).filter(|_| node.mobility == Mobility::Free),
                links: range.start as u32..range.end as u32,
                nearest: self.links[range].iter().chain(entry).map(|link| link.pos).max().unwrap_or(0),
                is_label: node.is_label(),
                may_start: is_loop_header || !node.is_label() && node.opcode != Opcode::Phi,
                is_commutative: node.is_commutative,
            }
        };
        Spelling { tokens: self, letters: (0..stream.nodes.len() as Pos).map(letter).collect() }
    }
}

/// Whether a parameter in place of a constant operand takes more than loading it for the call.
fn is_immediate(node: &Node, operand: &Operand) -> bool {
    let is_loaded = node.is_call || matches!(node.opcode, Opcode::Phi | Opcode::Ret | Opcode::Store | Opcode::Select);
    operand.role == Role::Callee || !is_loaded
}

/// All that the search reads of a node.
struct Letter {
    symbol: Option<NonZeroU64>,
    links: Range<u32>,
    /// The last position that it links to.
    nearest: Pos,
    is_label: bool,
    may_start: bool,
    is_commutative: bool,
}

pub struct Spelling<'a> {
    tokens: &'a Tokens<'a>,
    letters: Vec<Letter>,
}

impl Spelling<'_> {
    fn links_of(&self, letter: &Letter) -> &[Mention] {
        &self.tokens.links[letter.links.start as usize..letter.links.end as usize]
    }

    fn link_word(&self, start: Pos, pos: Pos, link: Mention) -> u64 {
        if link.pos < start {
            return 0;
        }
        let is_swapped =
            link.slot < 2 && self.letters[link.pos as usize].is_commutative && self.tokens.is_swapped(start, link.pos);
        let slot = link.slot ^ u32::from(is_swapped);
        u64::from(pos.wrapping_sub(link.pos)) << 32 | u64::from(slot ^ 1 << 31)
    }
}

impl Text for Spelling<'_> {
    fn length(&self) -> u32 {
        self.letters.len() as u32
    }

    fn token(&self, start: Pos, pos: Pos) -> u64 {
        let Some(letter) = self.letters.get(pos as usize) else { return ENDED };
        let Some(symbol) = letter.symbol.map(NonZeroU64::get) else { return ENDED };
        let mut hash = symbol;
        if letter.nearest >= start {
            let is_swapped = letter.is_commutative && self.tokens.is_swapped(start, pos);
            let links = self.links_of(letter);
            let link = |slot: usize| links[if is_swapped && slot < 2 { 1 - slot } else { slot }];
            let entry = if letter.is_label { self.tokens.entries[pos as usize] } else { NEVER };
            hash ^= self.link_word(start, pos, entry);
            hash = (0..links.len()).fold(hash, |hash, slot| mix(hash, self.link_word(start, pos, link(slot))));
        }
        symbol >> LINK_BITS << LINK_BITS | hash << 1 & ((1 << LINK_BITS) - 1)
    }

    fn links(&self, pos: Pos) -> impl Iterator<Item = u32> {
        let letter = &self.letters[pos as usize];
        let entry = letter.is_label.then(|| &self.tokens.entries[pos as usize]);
        self.links_of(letter).iter().chain(entry).filter_map(move |link| pos.checked_sub(link.pos))
    }

    fn may_start(&self, pos: Pos) -> bool {
        self.letters[pos as usize].may_start
    }
}
