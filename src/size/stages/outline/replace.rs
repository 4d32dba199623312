//! Replaces the regions of one round with calls.
//!
//! Regions touch: one's result is another's input, and one's exit is another's entry. So all calls are made first, on
//! the old values, and `finish` then redirects the uses and erases the old code.

use super::interface::{Arrival, Exit, Interface, LiveOut};
use super::markers;
use crate::llvm::{Block, Builder, Call, Function, Inst, Opcode, Phi, TailKind, Value};
use crate::size::share::body::complete_call;
use crate::size::share::stream::{self, Pos, Source, Stream};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::ops::Range;

pub struct Replacer<'a> {
    stream: &'a Stream,
    touched_functions: FxHashSet<Function>,
    settled: FxHashSet<u32>,
    /// The floating GEPs that stand in a changed block or that a region used, and whether each must leave its place.
    floating: IndexMap<Inst, bool>,
    /// Blocks whose old terminator goes.
    cut_blocks: FxHashSet<Block>,
    new_entries: IndexMap<Phi, Vec<(Value, Block)>>,
    /// Arguments that are the one entry from outside of a phi at a region's start.
    entry_arguments: Vec<(Call, usize, Phi)>,
    outputs: Vec<(Inst, Value)>,
    dead: IndexSet<Inst>,
    dead_blocks: Vec<Block>,
    joinable: IndexSet<Block>,
}

impl<'a> Replacer<'a> {
    pub fn new(stream: &'a Stream) -> Self {
        Self {
            stream,
            touched_functions: Default::default(),
            settled: Default::default(),
            floating: Default::default(),
            cut_blocks: Default::default(),
            new_entries: Default::default(),
            entry_arguments: Vec::new(),
            outputs: Vec::new(),
            dead: Default::default(),
            dead_blocks: Vec::new(),
            joinable: Default::default(),
        }
    }

    /// Brings the blocks of a region into the order of the stream. Comes before any `replace`.
    pub fn prepare(&mut self, range: Range<Pos>) {
        let stream = self.stream;
        let function = stream.function_of(range.start);
        if self.touched_functions.insert(function.function) {
            function.disposable.iter().for_each(|inst| inst.erase_with_poison());
        }
        for index in
            (stream[range.start].block..=stream[range.end - 1].block).filter(|&index| self.settled.insert(index))
        {
            let info = &stream.blocks[index as usize];
            let mut order: Vec<Inst> = Vec::with_capacity(info.nodes.len());
            let mut markers = stream.markers_in(info.nodes.clone()).iter().peekable();
            for pos in info.nodes.clone() {
                order.extend(markers.peeking_take_while(|marker| marker.before == pos).map(|marker| marker.inst));
                order.extend(stream[pos].inst.filter(|_| {
                    !stream[pos].is_floating && !stream[pos].is_label() && stream[pos].opcode != Opcode::Phi
                }));
            }
            let known: FxHashSet<Inst> = order.iter().copied().collect();
            let is_floating = |inst: &Inst| inst.opcode() == Opcode::Gep && !known.contains(inst);
            self.floating.extend(info.block.insts().filter(is_floating).map(|gep| (gep, true)));
            // Moving only what the stream moved keeps the debug records in order among the rest.
            for (&later, &inst) in order.iter().rev().tuple_windows() {
                if stream::may_sink(inst) {
                    inst.move_before(later);
                }
            }
        }
    }

    pub fn replace(&mut self, interface: &Interface, helper: Function) -> Vec<Call> {
        let live_outs = interface.live_outs.iter().into_group_map_by(|live_out| live_out.member);
        let replace =
            |member| self.replace_member(interface, helper, member, live_outs.get(&member).map_or(&[], Vec::as_slice));
        (0..interface.regions.anchors.len()).map(replace).collect()
    }

    fn replace_member(
        &mut self,
        interface: &Interface,
        helper: Function,
        member: usize,
        live_outs: &[&LiveOut],
    ) -> Call {
        let (stream, range) = (self.stream, interface.regions.range(member));
        let real = |pos: Pos| stream[pos].inst.filter(|_| !stream[pos].is_floating);
        let is_place = |pos: &Pos| real(*pos).is_some() && stream[*pos].opcode != Opcode::Phi;
        let place = stream[range.clone().find(is_place).expect("a region holds an instruction")].instruction();
        // A backtrace shows the line of this call, so that of the region's first call is the best.
        let by_rank = range.clone().filter(|&pos| stream[pos].is_call).chain(range.clone()).filter_map(real);
        let located = by_rank.into_iter().find(|inst| inst.source_line().is_some()).unwrap_or(place);
        let mut builder = Builder::before(place).located_like(located);
        let block_at = |pos: Pos| stream.block_of(pos).block;

        let pass = |(ty, sources): &(crate::llvm::Type, Vec<Option<Source>>)| {
            sources[member].map_or(*ty.poison(), |source| stream.value(source))
        };
        let arguments: Vec<Value> = interface.parameters.iter().map(pass).collect();
        let first_block = block_at(range.start);
        let new_block = || {
            let block = first_block.function().append_block("");
            block.move_after(first_block);
            block
        };
        let call = match &interface.unwind {
            Some(pads) => {
                let normal = new_block();
                let invoke = builder.invoke(helper, &arguments, normal, block_at(pads[member]));
                builder = Builder::at_end(normal).located_like(located);
                invoke
            }
            None => builder.call(helper, &arguments),
        };
        complete_call(call, helper);
        if interface.unwind.is_none() && !stream.function_of(range.start).owns_memory {
            call.set_tail_kind(TailKind::Tail);
        }
        for phi in stream.phis(range.start).filter(|_| stream[range.start].is_label()) {
            let entry = stream.operands(phi)[0].source;
            let is_entry =
                |(_, sources): &(_, Vec<Option<Source>>)| sources[member] == Some(entry) && !entry.is_constant();
            let phi = stream[phi].instruction().as_phi().expect("it is a phi");
            self.new_entries.entry(phi).or_default();
            self.entry_arguments
                .extend(interface.parameters.iter().positions(is_entry).map(|index| (call, index, phi)));
        }

        let results: Vec<Value> = match interface.result_count() {
            0 | 1 => vec![call.value()],
            count => (0..count).map(|index| builder.extract_field(call.value(), index)).collect(),
        };
        for &(offset, field) in &interface.outputs {
            self.outputs.extend(real(range.start + offset).map(|inst| (inst, results[field])));
        }
        let arriving = |live_out: &LiveOut| match live_out.arrival {
            Arrival::Field(field) => results[field],
            Arrival::Outside(source) => stream.value(source),
        };
        for live_out in live_outs {
            let Some(phi) = live_out.phi.and_then(|phi| stream[phi].instruction().as_phi()) else { continue };
            let from = if live_out.exit.is_some() { builder.block() } else { first_block };
            self.new_entries.entry(phi).or_default().push((arriving(live_out), from));
        }

        let is_straight = range.clone().all(|pos| !stream[pos].opcode.is_terminator());
        if !is_straight {
            let returned = live_outs.iter().find(|live_out| live_out.phi.is_none()).map(|live_out| arriving(live_out));
            let target = |exit: &Exit| match exit {
                Exit::Onward => block_at(range.end),
                Exit::Label(labels) => block_at(labels[member]),
                Exit::Return => {
                    let block = new_block();
                    Builder::at_end(block).located_like(located).ret(returned);
                    block
                }
            };
            let targets: Vec<Block> = interface.exits.iter().map(target).collect();
            let signal = results[results.len() - 1];
            match targets[..] {
                [] => builder.unreachable(),
                [only] => builder.jump(only),
                [first, second] => builder.branch(signal, second, first),
                _ => builder.switch(
                    signal,
                    targets[0],
                    (1..).map(|number| signal.ty().unsigned(number)).zip(targets[1..].iter().copied()),
                ),
            };
            if let [only] = targets[..] {
                self.joinable.insert(only);
            }
        }
        let is_always_passed = |pos| {
            interface.unwind.is_none()
                && interface.edges.iter().all(|edge| stream.dominates(pos, range.start + edge.from))
        };
        markers::lift(stream, &range, call, is_always_passed, &mut self.dead);
        self.retire(&range, call, is_straight);
        call
    }

    fn retire(&mut self, range: &Range<Pos>, call: Call, is_straight: bool) {
        let stream = self.stream;
        for pos in range.clone() {
            let (node, block) = (&stream[pos], stream.block_of(pos));
            if node.opcode.is_terminator() {
                self.cut_blocks.insert(block.block);
                self.dead_blocks.extend((block.nodes.start > range.start).then_some(block.block));
            }
            match node.inst {
                Some(gep) if node.is_floating => drop(self.floating.entry(gep).or_insert(false)),
                inst => self.dead.extend(inst),
            }
        }
        if is_straight {
            return;
        }
        // The records of a straight region slide past the call by themselves. These would go with their blocks.
        let last = range.clone().rev().find_map(|pos| stream[pos].inst.filter(|_| !stream[pos].is_floating));
        for block in &stream.blocks[stream[range.start].block as usize..=stream[range.end - 1].block as usize] {
            let is_first = block.nodes.contains(&range.start);
            let from =
                if is_first {
                    call.next()
                } else {
                    block.block.insts().next().filter(|_| {
                        last.is_some_and(|last| block.nodes.end <= range.end || last.block() == block.block)
                    })
                };
            let mut has_ended = false;
            let inside = std::iter::successors(from, |inst| inst.next())
                .take_while(|inst| !std::mem::replace(&mut has_ended, Some(*inst) == last));
            for inst in inside.collect_vec() {
                inst.retire_debug_records(*call);
                if block.nodes.end <= range.end && self.floating.contains_key(&inst) {
                    inst.move_before(*call);
                }
            }
        }
    }

    pub fn finish(mut self) {
        for (phi, entries) in self.new_entries {
            let kept = phi.incoming().filter(|(_, from)| !self.cut_blocks.contains(from)).collect_vec();
            phi.set_incoming(kept.into_iter().chain(entries));
        }
        for (call, index, phi) in self.entry_arguments {
            call.set_operand(index, phi.operand(0));
        }
        for (old, new) in self.outputs {
            old.replace_uses_with(new);
        }
        self.dead.into_iter().for_each(Inst::erase_with_poison);
        self.dead_blocks.into_iter().for_each(|block| {
            self.joinable.swap_remove(&block);
            block.erase();
        });
        for (gep, must_leave) in self.floating {
            for used in gep.uses().collect_vec().into_iter().filter(|_| must_leave) {
                let user = used.user.as_inst().expect("only instructions use an instruction");
                let copy = gep.duplicate();
                copy.move_before(user);
                user.set_operand(used.index, copy);
            }
            if !gep.is_used() {
                gep.erase_with_poison();
            }
        }
        self.joinable.into_iter().for_each(Block::merge_into_predecessor);
    }
}
