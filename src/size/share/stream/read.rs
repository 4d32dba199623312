//! Reads functions into a stream.

use super::calls::{is_call, is_tail_call};
use super::layout::layout;
use super::schedule::{Freedom, Scheduler};
use super::symbols::Symbols;
use super::*;
use crate::analysis::target::Target;
use crate::llvm::Effects;
use crate::size::share::callees::has_special_calls;
use crate::size::share::legality::{self, Tie, hint};
use crate::size::share::operation::{Operations, is_mirrored};
use crate::size::share::properties::is_sanitized;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Reader {
    stream: Stream,
    symbols: Symbols,
    /// The leaf of each constant, and what ties it.
    constants: FxHashMap<Value, (u32, Tie)>,
    /// The leaf of each global that has one name in all modules.
    linked: FxHashMap<Vec<u8>, u32>,
    /// What the blocks, arguments and instructions of the current function became, and whether each is bound to it.
    locals: FxHashMap<Value, (Source, bool)>,
    floating: FxHashSet<Value>,
    is_freestanding: bool,
    callees: Callees,
    /// Operands that name a later node, by their index in the stream.
    forward: Vec<(usize, Value)>,
}

/// What is the same for all functions of a module.
struct Rules {
    operations: Operations,
    target: Target,
    callees: Callees,
    caller_inspectors: FxHashSet<Value>,
}

fn has_constant_offset(value: Value) -> bool {
    let is_gep = value.as_inst().is_some_and(|inst| inst.opcode() == Opcode::Gep);
    is_gep && value.operands().skip(1).all(|index| index.as_unsigned().is_some()) && !value.ty().is_vector()
}

fn floats(inst: Inst) -> bool {
    let is_plain_user =
        |user: Value| user.as_inst().is_some_and(|user| user.opcode() != Opcode::Phi && hint(user).is_none());
    has_constant_offset(*inst) && !has_constant_offset(inst.operand(0)) && inst.users().all(is_plain_user)
}

/// The droppable hints of a function, and the instructions that feed only them.
fn disposable(function: Function) -> Vec<Inst> {
    let mut found: Vec<Inst> = function.insts().filter(|&inst| hint(inst) == Some(Hint::Remark)).collect();
    let mut other_uses: FxHashMap<Inst, usize> = FxHashMap::default();
    let mut next = 0;
    while let Some(&user) = found.get(next) {
        next += 1;
        for operand in user.operands().filter_map(Value::as_inst) {
            let left = other_uses.entry(operand).or_insert_with(|| operand.users().count());
            *left -= 1;
            if *left == 0 && may_sink(operand) {
                found.push(operand);
            }
        }
    }
    found
}

impl Reader {
    /// The functions are definitions of one context. They may be of several modules.
    pub fn read_all(mut self, functions: &[Function], callees: Callees) -> Stream {
        for of_one_module in functions.chunk_by(|a, b| a.module() == b.module()) {
            let module = of_one_module[0].module();
            let target = Target::of(module);
            let rules = Rules {
                operations: Operations::new(module),
                target,
                callees: callees.within(module, target),
                caller_inspectors: legality::caller_inspectors(module),
            };
            let is_droppable = |function: Function| {
                function.intrinsic().is_some_and(|name| name == "llvm.assume" || name.starts_with("llvm.dbg."))
            };
            let has_droppable = module.functions().any(|function| is_droppable(function) && function.is_used());
            for &function in of_one_module {
                crate::pass::working_on(function);
                self.read(function, &rules, if has_droppable { disposable(function) } else { Vec::new() });
            }
        }
        self.stream
    }

    fn here(&self) -> Pos {
        self.stream.nodes.len() as Pos
    }

    fn read(&mut self, function: Function, rules: &Rules, disposable: Vec<Inst>) {
        let (start, first_block, first_leaf) = (self.here(), self.stream.blocks.len(), self.stream.leaves.len() as u32);
        // A fresh table, since clearing one that a huge function grew would take as long for each small one.
        self.locals = FxHashMap::with_capacity_and_hasher(function.insts().count() * 5 / 4, FxBuildHasher);
        for argument in function.arguments() {
            let source = Source::Argument(self.stream.leaves.len() as u32);
            self.stream.leaves.push(*argument);
            self.locals.insert(*argument, (source, legality::variable_is_bound(*argument)));
        }
        self.stream.functions.push(FunctionInfo {
            function,
            nodes: start..start,
            arguments: first_leaf..self.stream.leaves.len() as u32,
            environment: self.symbols.enter(function),
            owns_memory: legality::owns_memory(function),
            passing: Passing::of(function, rules.target),
            disposable: Vec::new(),
        });
        let skipped: FxHashSet<Inst> = disposable.iter().copied().collect();
        let layout = layout(function);
        self.is_freestanding = legality::is_freestanding(function);
        self.callees = if has_special_calls(function) { Callees::None } else { rules.callees };
        self.floating = FxHashSet::default();
        let mut scheduler = Scheduler::default();
        for &placed in &layout.reachable {
            self.read_block(placed, rules, &skipped, &mut scheduler);
        }
        let nodes = start..self.here();
        self.link(nodes.clone(), &layout.unreachable);
        self.mark_repeating(first_block);
        if is_sanitized(function) {
            self.pin_lifetimes(nodes.clone());
        }
        let info = self.stream.functions.last_mut().expect("it was just added");
        (info.nodes, info.disposable) = (nodes, disposable);
    }

    fn read_block(
        &mut self,
        (block, dominance, nesting): (Block, Dominance, Nesting),
        rules: &Rules,
        skipped: &FxHashSet<Inst>,
        scheduler: &mut Scheduler,
    ) {
        let start = self.here();
        let function = self.stream.functions.len() as u32 - 1;
        self.stream.blocks.push(BlockInfo {
            block,
            nodes: start..start,
            dominance,
            nesting,
            function,
            entries: Mentions::NONE,
            forward_entries: 0,
            may_repeat: false,
        });
        self.locals.insert(block.value(), (Source::Node(start), false));
        let pad = Some(block.first_non_phi()).filter(|first| first.opcode() == Opcode::LandingPad);
        match pad {
            Some(pad) => self.add_inst(pad, rules, false),
            None => self.add_label(block),
        }
        if block.has_address_taken() {
            self.stream.nodes[start as usize].mobility = Mobility::Pinned;
        }

        for inst in block.insts().filter(|inst| Some(*inst) != pad && (skipped.is_empty() || !skipped.contains(inst))) {
            if inst.opcode() == Opcode::Phi {
                self.add_inst(inst, rules, false);
            } else if inst.opcode() == Opcode::Gep && floats(inst) {
                self.floating.insert(*inst);
            } else {
                let floating = &self.floating;
                let through = |value: Value| if floating.contains(&value) { value.operand(0) } else { value };
                scheduler.add(inst, Freedom::of(inst), &through);
            }
        }
        let mut is_pinned = false;
        for inst in scheduler.order.drain(..) {
            match hint(inst) {
                Some(hint) => {
                    let slot = legality::marked_slot(inst).and_then(|slot| self.locals.get(&*slot)?.0.node());
                    self.stream.markers.push(Marker { inst, hint, slot, before: self.here() });
                }
                _ => {
                    is_pinned |= legality::pins_rest_of_block(inst);
                    self.add_inst(inst, rules, is_pinned);
                }
            }
        }
        self.stream.blocks.last_mut().expect("it was just added").nodes.end = self.here();
    }

    fn push_node(&mut self, inst: Option<Inst>, ty: Type, first_operand: usize) -> &mut Node {
        let (symbol, pos) = (self.symbols.intern(), self.here());
        self.stream.nodes.push(Node {
            inst,
            opcode: inst.map_or(Opcode::Unknown, Inst::opcode),
            ty,
            symbol,
            block: self.stream.blocks.len() as u32 - 1,
            uses: Mentions::NONE,
            operands: first_operand as u32..self.stream.operands.len() as u32,
            mobility: Mobility::Free,
            is_floating: false,
            is_commutative: false,
            may_throw: false,
            is_call: false,
            is_tail_call: false,
        });
        &mut self.stream.nodes[pos as usize]
    }

    fn add_label(&mut self, block: Block) {
        let is_entry = self.stream.functions.last().is_some_and(|function| function.nodes.start == self.here());
        self.symbols.describe_label(is_entry);
        let node = self.push_node(None, block.value().ty(), self.stream.operands.len());
        node.mobility = if is_entry { Mobility::WithFrame } else { Mobility::Free };
    }

    /// The source of a constant, and whether it is bound to its function.
    fn constant(&mut self, value: Value, user: Inst) -> (Source, bool) {
        let (leaf, tie) = *self.constants.entry(value).or_insert_with(|| {
            let new = self.stream.leaves.len() as u32;
            let symbol = value.as_global().filter(|global| !global.linkage().is_local() && global.has_name());
            let leaf = symbol.map_or(new, |global| *self.linked.entry(global.name_bytes()).or_insert(new));
            self.stream.leaves.extend((leaf == new).then_some(value));
            (leaf, Tie::of(value))
        });
        (Source::Constant(leaf), tie.binds(user))
    }

    fn add_inst(&mut self, inst: Inst, rules: &Rules, is_pinned: bool) {
        let is_floating = self.floating.contains(&*inst);
        if !is_floating && !self.floating.is_empty() {
            for operand in inst.operands() {
                if let Some(gep) = operand.as_inst().filter(|_| self.floating.contains(&operand)) {
                    self.add_inst(gep, rules, is_pinned);
                }
            }
        }
        let (mut mobility, is_callee_fixed) = self.symbols.describe(inst, &rules.operations);
        let first_operand = self.stream.operands.len();
        let passing = self.stream.functions.last().expect("a function is being read").passing;
        let (is_phi, callee) = (inst.opcode() == Opcode::Phi, inst.as_call().map(|call| call.operand_count() - 1));
        // A floating GEP that is named twice has two copies.
        let mut copy = self.here() - inst.operands().filter(|operand| self.floating.contains(operand)).count() as Pos;
        for (index, value) in inst.operands().enumerate() {
            let role = match value.as_block() {
                Some(_) => Role::Target,
                None if Some(index) == callee => Role::Callee,
                None => Role::Value,
            };
            let (source, is_bound) = if self.floating.contains(&value) && !is_phi {
                copy += 1;
                (Source::Node(copy - 1), false)
            } else if let Some(&known) = self.locals.get(&value) {
                known
            } else if role == Role::Target || value.as_inst().is_some() {
                self.forward.push((self.stream.operands.len(), value));
                (Source::Node(NOWHERE), false)
            } else {
                self.constant(value, inst)
            };
            if is_bound || role == Role::Callee && rules.caller_inspectors.contains(&value) {
                mobility = Mobility::Pinned;
            }
            let is_fixed = source.is_constant()
                && if role == Role::Callee {
                    is_callee_fixed || !value.as_global().is_some_and(|callee| self.callees.may_pass(callee))
                } else {
                    !is_phi
                        && (legality::operand_is_fixed(inst, index, self.is_freestanding)
                            || !passing.has_values_of(value.ty()))
                };
            if is_fixed {
                self.symbols.key.extend([index as u64, source.number()]);
                continue;
            }
            self.stream.operands.push(Operand { source, role, index: index as u32 });
            match is_phi {
                true => self.stream.operands.push(Operand {
                    source: Source::Node(NOWHERE),
                    role: Role::Edge,
                    index: index as u32,
                }),
                false => self.symbols.key.push(value.ty().id()),
            }
        }
        let operands = &mut self.stream.operands[first_operand..];
        if inst.predicate().is_some_and(is_mirrored) && operands.len() == 2 {
            operands.swap(0, 1);
        }
        let is_commutative =
            matches!(operands, [first, second, ..] if first.index + second.index == 1) && inst.is_commutative();
        self.locals
            .insert(*inst, (Source::Node(self.here()), !inst.ty().is_void() && legality::variable_is_bound(*inst)));
        let node = self.push_node(Some(inst), inst.ty(), first_operand);
        node.mobility = if is_pinned { Mobility::Pinned } else { mobility };
        (node.is_floating, node.is_commutative) = (is_floating, is_commutative);
        node.may_throw =
            (callee.is_some() || node.opcode == Opcode::Resume) && inst.effects().contains(Effects::THROWS);
        node.is_call = callee.is_some() && is_call(inst);
        node.is_tail_call = node.is_call && is_tail_call(inst);
    }

    /// Resolves forward references and phi edges, and records the uses.
    fn link(&mut self, nodes: Range<Pos>, unreachable: &[Block]) {
        let node_of = |value: Value| self.locals.get(&value).and_then(|(source, _)| source.node());
        for (at, value) in self.forward.drain(..) {
            self.stream.operands[at].source = Source::Node(node_of(value).unwrap_or(NOWHERE));
        }
        let stream = &mut self.stream;
        let note_use = |stream: &mut Stream, source: Option<Pos>, is_target: bool, at: Pos| {
            let Some(pos) = source.filter(|&pos| pos != NOWHERE) else { return };
            let node = &mut stream.nodes[pos as usize];
            if is_target {
                let block = &mut stream.blocks[node.block as usize];
                block.entries.add(at);
                block.forward_entries += u32::from(at < pos);
            } else {
                node.uses.add(at);
            }
        };
        for pos in nodes {
            let range = stream.operand_range(pos);
            let Some(phi) = stream[pos].inst.and_then(|inst| inst.as_phi()) else {
                for at in range {
                    let operand = stream.operands[at];
                    note_use(stream, operand.source.node(), operand.role == Role::Target, pos);
                }
                continue;
            };
            for (at, (_, from)) in range.clone().step_by(2).zip(phi.incoming()) {
                let edge = node_of(from.value()).map_or(NOWHERE, |label| stream.block_of(label).nodes.end - 1);
                stream.operands[at + 1].source = Source::Node(edge);
                note_use(stream, stream.operands[at].source.node(), false, edge);
            }
            let (entries, _) = stream.operands[range].as_chunks_mut::<2>();
            entries.sort_by_key(|[_, edge]| edge.source.node());
            let reachable = entries.partition_point(|[_, edge]| edge.source != Source::Node(NOWHERE));
            let is_whole = reachable == entries.len();
            let node = &mut stream.nodes[pos as usize];
            node.operands.end = node.operands.start + 2 * reachable as u32;
            if !is_whole {
                node.mobility = Mobility::Pinned;
            }
        }
        for operand in unreachable.iter().flat_map(|block| block.insts()).flat_map(|inst| inst.operands()) {
            note_use(stream, node_of(operand), operand.as_block().is_some(), NOWHERE);
        }
    }

    /// A sanitizer poisons a slot at its markers, so code is shared only between them.
    fn pin_lifetimes(&mut self, nodes: Range<Pos>) {
        let markers = self.stream.markers_in(nodes).iter().filter(|marker| marker.slot.is_some());
        for pos in markers.map(|marker| marker.before).collect::<Vec<_>>() {
            self.stream.nodes[pos as usize].mobility = Mobility::Pinned;
        }
    }

    /// A block can be on a cycle only if a backward edge spans it.
    fn mark_repeating(&mut self, first_block: usize) {
        let mut spanned_until = None;
        for index in first_block..self.stream.blocks.len() {
            let label = self.stream.blocks[index].nodes.start;
            let last_entry = Some(self.stream.blocks[index].entries.last).filter(|&entry| entry > label);
            spanned_until = spanned_until.max(last_entry);
            self.stream.blocks[index].may_repeat = spanned_until.is_some_and(|end| end > label);
        }
    }
}
