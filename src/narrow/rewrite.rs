//! Carries out a plan: builds the narrow nodes, joins them to the wide ones, and erases the old.

use super::emit::{call, number, resize};
use super::facts::Facts;
use super::flow::BlockId;
use super::form::{Form, surviving_flags};
use super::graph::{Graph, NodeId, UseId};
use super::op::{Op, Sign};
use super::plan::Piece;
use super::range::span;
use crate::llvm::{Builder, Flags, Inst, Opcode, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

struct Rewriter<'a> {
    facts: &'a Facts<'a>,
    graph: &'a Graph,
    /// The width and form of each member.
    plan: Vec<Option<(u32, Form)>>,
    /// Whether an operand may differ from the original in bits that nobody demands.
    reads_noise: Vec<bool>,
    /// Whether the node itself may.
    has_noise: Vec<bool>,
    /// The new value of each member, and the old one of the rest.
    values: Vec<Value>,
    casts: FxHashMap<(NodeId, u32, BlockId), Value>,
    /// The first place after the phis, of which a block may have thousands.
    block_starts: FxHashMap<BlockId, Inst>,
    made: Vec<Inst>,
}

pub fn apply(facts: &Facts, pieces: &[Piece]) {
    let graph = facts.graph;
    let mut plan = vec![None; graph.nodes.len()];
    for piece in pieces {
        piece.members.iter().for_each(|&(node, form)| plan[node] = Some((piece.width, form)));
    }
    let members = graph.instructions().filter_map(|node| Some((node, plan[node]?))).collect_vec();
    let (quiet, values) = (vec![false; plan.len()], graph.nodes.iter().map(|node| node.value).collect());
    let (casts, block_starts, made) = Default::default();
    let mut this = Rewriter {
        facts,
        graph,
        plan,
        reads_noise: quiet.clone(),
        has_noise: quiet,
        values,
        casts,
        block_starts,
        made,
    };

    this.trace_noise();
    for &(node, (width, form)) in &members {
        this.values[node] = this.build(node, width, form);
    }
    for &(node, (width, _)) in &members {
        this.connect(node, width);
    }
    this.clean_up();
}

impl Rewriter<'_> {
    /// The width of the node's value from now on.
    fn held(&self, node: NodeId) -> u32 {
        self.plan[node].map_or(u32::MAX, |(width, _)| width).min(self.graph.nodes[node].width)
    }

    /// The width in which the user reads the value from now on.
    fn wanted(&self, at: UseId) -> u32 {
        let operand = self.graph.uses[at];
        let narrowed = self.plan[operand.user].filter(|(_, form)| self.graph.is_data(at) && !form.clamps(operand.slot));
        narrowed.map_or(self.graph.nodes[operand.value].width, |(width, _)| width)
    }

    /// Noise starts at inexact shifts and at extensions of values that do not fit, and flows until it is cut off.
    fn trace_noise(&mut self) {
        let (facts, graph) = (self.facts, self.graph);
        let mut pending = Vec::new();
        for node in graph.instructions().filter(|&node| self.plan[node].is_some()) {
            let held = self.held(node);
            if self.plan[node].is_some_and(|(_, form)| form.is_link()) {
                self.has_noise[node] = true;
            } else if matches!(self.plan[node], Some((_, Form::Inexact(_)))) && facts.demanded[node] < held {
                self.has_noise[node] = true;
                pending.extend(graph.users(node));
            } else if held < graph.nodes[node].width && facts.restoring(node, held).is_none() {
                let widened = graph.uses_of(node).iter().filter(|&&at| self.wanted(at) > held);
                pending.extend(widened.map(|&at| graph.uses[at].user));
            }
        }
        while let Some(node) = pending.pop() {
            self.reads_noise[node] = true;
            if facts.demanded[node] < self.held(node) && !std::mem::replace(&mut self.has_noise[node], true) {
                pending.extend(graph.users(node));
            }
        }
    }

    fn note(&mut self, value: Value) -> Value {
        self.made.extend(value.as_inst());
        value
    }

    /// Where a cast of the node goes.
    fn builder_at(&mut self, node: NodeId, site: BlockId) -> Builder {
        let info = &self.graph.nodes[node];
        let Some(inst) = info.value.as_inst().filter(|_| site == info.block && info.op != Op::Phi) else {
            let mut insts = self.graph.flow.blocks[site].handle.insts();
            let is_fixed = |inst: &Inst| inst.as_phi().is_some() || inst.opcode().is_pad();
            let first = || insts.find(|inst| !is_fixed(inst)).expect("the site has room");
            return Builder::before(*self.block_starts.entry(site).or_insert_with(first));
        };
        Builder::before(inst.next().expect("the value is no terminator")).located_like(inst)
    }

    /// The value of a use, in `width` bits.
    fn fetch(&mut self, at: UseId, width: u32) -> Value {
        let (graph, node) = (self.graph, self.graph.uses[at].value);
        let (info, held) = (&graph.nodes[node], self.held(node));
        if width == held {
            return self.values[node];
        }
        let through = match info.op {
            Op::Extend(sign) if self.plan[node].is_none() && graph.working_width(node) <= width => Some(sign),
            _ => None,
        };
        let site = if through.is_some() { info.block } else { graph.flow.cast_site(info.block, graph.uses[at].block) };
        if let Some(&cast) = self.casts.get(&(node, width, site)) {
            return cast;
        }
        let (source, sign) = match through {
            Some(sign) => (self.fetch(info.operands.start, graph.working_width(node)), sign),
            None => (self.values[node], self.facts.restoring(node, held).unwrap_or(Sign::Unsigned)),
        };
        let cast = resize(&self.builder_at(node, site), source, width, sign);
        if cast != source {
            self.note(cast);
        }
        self.casts.insert((node, width, site), cast);
        cast
    }

    fn fetch_all(&mut self, uses: std::ops::Range<UseId>) -> Vec<Value> {
        uses.map(|at| self.fetch(at, self.wanted(at))).collect()
    }

    fn clamp(&mut self, value: Value, sign: Sign, width: u32, block: BlockId) -> Value {
        let (builder, all) = (Builder::before(self.graph.flow.blocks[block].handle.terminator()), span(sign, width));
        let limits = [(Op::Min(sign), all.high), (Op::Max(sign), all.low)].into_iter().filter(|limit| limit.1 != 0);
        let limit = |value: Value, (op, number)| call(&builder, op, &[value, value.ty().signed(number).value()]);
        let clamped = limits.fold(value, |value, end| self.note(limit(value, end)));
        self.note(resize(&builder, clamped, width, sign))
    }

    fn build(&mut self, node: NodeId, width: u32, form: Form) -> Value {
        let (graph, info) = (self.graph, &self.graph.nodes[node]);
        let (old, builder) = (info.inst(), Builder::before(info.inst()));
        let mut inputs = match form {
            _ if info.op == Op::Phi => Vec::new(),
            Form::HighProduct(product) => product.factors.uses.map(|at| self.fetch(at, width)).to_vec(),
            Form::Doubled => vec![self.fetch(graph.operand_use(graph.operand(node, 0), 0), width); 2],
            _ if form.is_fused() => self.fetch_all(graph.nodes[graph.operand(node, 0)].operands.clone()),
            Form::Identity | Form::Shortened(..) => self.fetch_all(info.operands.start..info.operands.start + 1),
            _ => self.fetch_all(info.operands.clone()),
        };
        let new = match (form, form.op()) {
            (Form::Distance(sign), _) => {
                let [greater, lesser] = [Op::Max(sign), Op::Min(sign)].map(|op| self.note(call(&builder, op, &inputs)));
                builder.binary(Opcode::Sub, greater, lesser)
            }
            (Form::Shortened(_, 0), _) => return inputs[0],
            (Form::Shortened(opcode, amount), _) => builder.binary(opcode, inputs[0], number(inputs[0], amount)),
            (Form::HighProduct(product), _) => product.build(&builder, &inputs, width),
            (Form::Clamped { slot, sign, before }, _) => {
                inputs[slot as usize] = self.clamp(inputs[slot as usize], sign, width, before);
                builder.icmp(old.predicate().expect("only compares clamp"), inputs[0], inputs[1])
            }
            (_, None) if self.held(node) == width => return inputs[0],
            (_, None) => resize(&builder, inputs[0], info.width, Sign::Unsigned),
            (_, Some(op)) => match op {
                Op::Binary(opcode) => builder.binary(opcode, inputs[0], inputs[1]),
                Op::Compare(predicate) => builder.icmp(predicate, inputs[0], inputs[1]),
                Op::ToFloat(sign) => builder.cast(sign.conversion(), inputs[0], old.ty()),
                Op::Select => builder.select(inputs[0], inputs[1], inputs[2]),
                Op::Freeze => builder.freeze(inputs[0]),
                Op::ExtractLane => builder.extract_lane(inputs[0], inputs[1]),
                Op::InsertLane => builder.insert_lane(inputs[0], inputs[1], inputs[2]),
                Op::Shuffle => builder.shuffle_like(inputs[0], inputs[1], old),
                Op::Switch => {
                    old.truncate_switch(inputs[0]);
                    return *old;
                }
                Op::Phi => {
                    let phi = builder.phi(old.block(), old.ty().with_int_width(width));
                    phi.move_before(old);
                    phi.value()
                }
                Op::Abs => {
                    // The narrow minimum is an ordinary input.
                    inputs[1] = inputs[1].ty().zero().value();
                    call(&builder, op, &inputs)
                }
                _ => call(&builder, op, &inputs),
            },
        };
        if let Some(inst) = new.as_inst() {
            inst.take_name(old);
            let is_same_operation = !matches!(form, Form::Saturated(_) | Form::Shortened(..) | Form::HighProduct(_));
            if is_same_operation && !self.reads_noise[node] && !info.flags.is_empty() {
                inst.set_flags(surviving_flags(self.facts, node, width));
            }
            if info.op == Op::Select {
                old.metadata().into_iter().for_each(|(kind, data)| inst.set_metadata(kind, Some(data)));
            }
        }
        self.note(new)
    }

    /// Fills a new phi, and hands a member to its wide users.
    fn connect(&mut self, node: NodeId, width: u32) {
        let (graph, info) = (self.graph, &self.graph.nodes[node]);
        if let (Some(old), Some(new)) = (info.value.as_phi(), self.values[node].as_phi()) {
            // The graph has no entries for unreachable blocks.
            let mut entries = old.incoming().map(|(_, block)| (new.ty().poison().value(), block)).collect_vec();
            info.operands.clone().for_each(|at| entries[graph.uses[at].slot as usize].0 = self.fetch(at, width));
            new.set_incoming(entries);
        }
        for &at in graph.uses_of(node) {
            if self.plan[graph.uses[at].user].is_none() {
                graph.set_use(at, self.fetch(at, info.width));
            }
        }
    }

    /// Points the debug values of an old member at what can still give its value, and erases it.
    fn retire(&self, node: NodeId) {
        let (old, new, held) = (self.graph.nodes[node].inst(), self.values[node], self.held(node));
        let is_whole = new.ty() == old.ty();
        let restoring = (!is_whole).then(|| self.facts.restoring(node, held)).flatten();
        match restoring {
            _ if self.has_noise[node] => old.salvage_debug_values(),
            _ if is_whole => old.replace_uses_with(new),
            Some(sign) => {
                let restored = resize(&Builder::before(old), new, self.graph.nodes[node].width, sign);
                old.replace_uses_with(restored);
                restored.as_inst().into_iter().for_each(erase);
            }
            None => old.salvage_debug_values(),
        }
        old.erase_with_poison();
    }

    fn clean_up(self) {
        let graph = self.graph;
        let is_gone = |node: NodeId| self.plan[node].is_some() && graph.nodes[node].op != Op::Switch;
        // Users go first, so that a debug value can move down a chain of operands.
        for node in graph.instructions().rev() {
            let info = &graph.nodes[node];
            if is_gone(node) {
                self.retire(node);
            } else if self.reads_noise[node] && self.plan[node].is_none() {
                info.inst().set_flags(Flags::empty());
                if self.has_noise[node] {
                    info.inst().drop_debug_values();
                }
            }
        }
        let mut live = FxHashSet::default();
        for &inst in self.made.iter().rev() {
            if inst.is_used() { _ = live.insert(*inst) } else { erase(inst) }
        }
        for node in graph.instructions().rev().filter(|&node| matches!(graph.nodes[node].op, Op::Extend(_))) {
            let was_read_through = self.plan[node].is_none() && graph.users(node).any(|user| self.plan[user].is_some());
            if was_read_through && !graph.nodes[node].value.is_used() {
                let old = graph.nodes[node].inst();
                let narrower = graph.uses_of(node).iter().map(|&at| (node, self.wanted(at), graph.nodes[node].block));
                let heir = narrower
                    .filter_map(|key| self.casts.get(&key))
                    .find(|cast| live.contains(cast) && !cast.has_name());
                heir.into_iter().for_each(|heir| heir.take_name(old));
                erase(old);
            }
        }
    }
}

fn erase(inst: Inst) {
    inst.salvage_debug_values();
    inst.erase_with_poison();
}
