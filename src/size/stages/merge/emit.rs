//! Builds the shared body that a plan describes.
//!
//! Every variable is a stack slot here, which keeps the code right on whatever paths the guards create. `mem2reg` then
//! makes SSA values of them.

use super::family::{Family, Mask};
use super::forward::redirect;
use super::liveness::Paths;
use super::plan::{Arms, Edge, Need, Origin, Plan, members_of_arms};
use super::variables::Variable;
use crate::llvm::{Block, Builder, Call, Function, Inst, Opcode, Place, Predicate, Type, Value};
use crate::size::share::body::SharedBody;
use crate::size::share::legality::Hint;
use crate::size::share::stream::Stream;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// How many idle columns one jump may pass.
const MOST_HOPS: usize = 8;

pub struct Body {
    pub function: Function,
    /// For each member, the parameter of each of its arguments, and what it passes to all the parameters otherwise.
    entries: Vec<(Vec<usize>, Vec<Value>)>,
}

impl Body {
    /// What a call that passes `own` to a member must pass to the body.
    pub fn arguments(&self, member: usize, own: impl Iterator<Item = Value>) -> Vec<Value> {
        let (places, others) = &self.entries[member];
        let mut arguments = others.clone();
        places.iter().zip(own).for_each(|(&place, argument)| arguments[place] = argument);
        arguments
    }
}

struct Emitter<'a> {
    stream: &'a Stream,
    family: &'a Family<'a>,
    plan: &'a Plan<'a>,
    body: SharedBody,
    entry: Builder,
    parameters: Vec<Value>,
    selector: Option<Value>,
    /// Where each root variable lives, and its type; for a stack slot, that slot.
    homes: Vec<Option<(Inst, Type)>>,
    /// Where the phis of each root variable receive their values.
    arrivals: FxHashMap<Variable, Inst>,
    /// The block that each column opens, if any.
    blocks: Vec<Option<Block>>,
    /// The slots of `homes` and `arrivals` that stand for values.
    scalars: Vec<Inst>,
    /// The lifetime markers before each column.
    markers: FxHashMap<usize, Vec<(Inst, Variable)>>,
    paths: RefCell<Paths>,
}

/// The first member passes zero, and each other one bit.
fn selector_bits(members: Mask) -> u128 {
    (members >> 1).into()
}

pub fn emit(stream: &Stream, family: &Family, plan: &Plan) -> Body {
    let functions: Vec<Function> = family.members.iter().map(|member| member.function()).collect();
    let module = functions[0].module();
    let selector_type = plan
        .has_selector
        .then(|| module.int_type(if functions.len() <= 9 && module.pointer_bytes() < 4 { 8 } else { 32 }));
    let own_types = &plan.variables.parameters;
    let types: Vec<Type> =
        own_types.iter().copied().chain(selector_type).chain(plan.extras.iter().map(|extra| extra.ty)).collect();
    let body = SharedBody::new(".merged", functions[0].value_type().return_type().function(&types, false), &functions);
    let function = body.function;
    if functions.iter().map(|member| member.convention()).all_equal() {
        function.set_convention(functions[0].convention());
    }
    let entry_of = |member: usize| {
        let unused = own_types.iter().map(|ty| *ty.poison());
        let selector = selector_type.map(|ty| *ty.unsigned(selector_bits(1 << member)));
        let extras = plan
            .extras
            .iter()
            .map(|extra| extra.constants[member].map_or(*extra.ty.poison(), |source| stream.value(source)));
        (plan.variables.parameters_of(member).collect_vec(), unused.chain(selector).chain(extras).collect_vec())
    };
    let entries = (0..functions.len()).map(entry_of).collect_vec();
    body.keep_extension(Place::Return, functions.iter().map(|&member| (member, Place::Return)));
    for parameter in 0..own_types.len() {
        let place_in = |(member, (places, _)): (&Function, &(Vec<usize>, _))| {
            Some((*member, Place::Parameter(places.iter().position(|&place| place == parameter)?)))
        };
        body.keep_extension(Place::Parameter(parameter), functions.iter().zip(&entries).filter_map(place_in));
    }

    let parameters: Vec<Value> = function.arguments().map(Into::into).collect();
    let mut emitter = Emitter {
        stream,
        family,
        plan,
        entry: Builder::at_end(function.append_block("")),
        body,
        selector: selector_type.map(|_| parameters[own_types.len()]),
        parameters,
        homes: vec![None; plan.variables.count()],
        arrivals: FxHashMap::default(),
        blocks: Vec::new(),
        scalars: Vec::new(),
        markers: FxHashMap::default(),
        paths: RefCell::default(),
    };
    emitter.make_homes();
    let recursions = emitter.make_code();
    emitter.paths.borrow().cut_false_lives(function, &emitter.scalars);
    for (call, member) in recursions {
        let mut arguments = emitter.parameters.clone();
        entries[member].0.iter().zip(call.arguments()).for_each(|(&place, argument)| arguments[place] = argument);
        redirect(call, function, &arguments);
    }
    Body { function, entries }
}

impl Emitter<'_> {
    fn make_homes(&mut self) {
        let (stream, variables) = (self.stream, &self.plan.variables);
        let slots = (variables.first_slot()..)
            .zip(&variables.slots)
            .map(|(variable, &pos)| (variables.root(variable), stream[pos].instruction()));
        let mut classes: IndexMap<Variable, Vec<Inst>> = IndexMap::new();
        slots.for_each(|(root, alloca)| classes.entry(root).or_default().push(alloca));
        for (root, mut allocas) in classes {
            allocas.sort_by_key(|alloca| std::cmp::Reverse(alloca.alloca_bytes()));
            let slot = self.body.append(self.entry.block(), &allocas);
            self.homes[root as usize] = Some((slot, slot.ty()));
        }
        let columns = self.family.columns.iter().map(|column| &stream[column.nodes[0]]);
        let types = columns
            .map(|node| node.inst.map(|_| node.ty).filter(|ty| !ty.is_void()))
            .chain(variables.parameters.iter().copied().map(Some));
        for (variable, ty) in types.enumerate().filter_map(|(variable, ty)| Some((variable as Variable, ty?))) {
            let root = variables.root(variable);
            let mut new_scalar = || {
                self.scalars.push(self.entry.alloca(ty));
                self.scalars[self.scalars.len() - 1]
            };
            self.homes[root as usize].get_or_insert_with(|| (new_scalar(), ty));
            if self
                .family
                .columns
                .get(variable as usize)
                .is_some_and(|column| stream[column.nodes[0]].opcode == Opcode::Phi)
            {
                self.arrivals.entry(root).or_insert_with(new_scalar);
            }
        }
        for (variable, &parameter) in (variables.first_parameter()..variables.first_slot()).zip(&self.parameters) {
            self.assign(&self.entry, variable, parameter);
        }
    }

    fn home(&self, variable: Variable) -> (Inst, Type) {
        self.homes[self.plan.variables.root(variable) as usize].expect("each value has a home")
    }

    fn assign(&self, builder: &Builder, variable: Variable, value: Value) {
        builder.store(value, *self.home(variable).0);
    }

    fn load(&self, builder: &Builder, (slot, ty): (Inst, Type), readers: Mask) -> Value {
        let load = builder.load(ty, *slot);
        self.paths.borrow_mut().loads.insert(load, readers);
        *load
    }

    /// Whether the body runs for one of `members`, which leave out the first.
    fn is_one_of(&self, builder: &Builder, members: Mask) -> Value {
        let selector = self.selector.expect("members that differ have a selector");
        let bits = builder.binary(Opcode::And, selector, *selector.ty().unsigned(selector_bits(members)));
        builder.icmp(Predicate::Ne, bits, *selector.ty().zero())
    }

    /// The first arm holds the lowest member, so it is the one that needs no test.
    fn value(&self, builder: &Builder, need: &Need) -> Value {
        let plain = |(members, origin): (Mask, Origin)| match origin {
            Origin::Variable(slot) if slot >= self.plan.variables.first_slot() => *self.home(slot).0,
            Origin::Variable(variable) => self.load(builder, self.home(variable), members),
            Origin::Constant(source) => self.stream.value(source),
            Origin::Extra(index) => self.parameters[self.parameters.len() - self.plan.extras.len() + index],
            Origin::Recursion => self.family.members[need.arms[0].0.trailing_zeros() as usize].function().into(),
        };
        let choose = |otherwise, &(members, origin): &(Mask, Origin)| {
            builder.select(self.is_one_of(builder, members), plain((members, origin)), otherwise)
        };
        need.arms[1..].iter().fold(plain(need.arms[0]), choose)
    }

    fn block(&self, column: usize) -> Block {
        self.blocks[column].expect("a column that is jumped to opens a block")
    }

    /// The block where `members` go on from `column`, past labels, jumps and guards that do nothing for them.
    fn destination(&self, members: Mask, mut column: usize) -> Block {
        let common = |arms: &Arms<usize>| Some(arms.iter().find(|arm| arm.0 & members == members)?.1);
        let mut block = self.block(column);
        for _ in 0..MOST_HOPS {
            let node = &self.stream[self.family.columns[column].nodes[0]];
            let next = if node.inst.is_none() {
                common(&self.plan.onward[column])
            } else {
                let is_jump = node.opcode == Opcode::Br && node.instruction().operand_count() == 1;
                let edge = self.plan.edges.get(self.plan.edges.partition_point(|edge| edge.column < column));
                let is_bare = |edge: &&Edge| is_jump && edge.phis.is_empty() && !self.markers.contains_key(&column);
                edge.filter(is_bare).and_then(|edge| common(&edge.targets))
            };
            let Some(next) = next else { break };
            column = next;
            block = self.blocks[column].unwrap_or(block);
        }
        block
    }

    fn block_after(&self, block: Block, members: Mask) -> Block {
        let new = self.body.function.append_block("");
        new.move_after(block);
        self.paths.borrow_mut().blocks.insert(new, members);
        new
    }

    fn dispatch(&self, mut builder: Builder, targets: &Arms<usize>) {
        let mut rest = members_of_arms(targets);
        for &(members, target) in &targets[1..] {
            rest &= !members;
            let (here, there) = (builder.block(), self.destination(members, target));
            let otherwise = self.block_after(here, rest);
            builder.branch(self.is_one_of(&builder, members), there, otherwise);
            self.paths.borrow_mut().edges.extend([((here, there), members), ((here, otherwise), rest)]);
            builder = Builder::at_end(otherwise);
        }
        builder.jump(self.destination(targets[0].0, targets[0].1));
    }

    fn send_to_phis(&self, builder: &Builder, edge: &Edge) {
        for &(phi, need) in &edge.phis {
            builder.store(self.value(builder, &self.plan.needs[need]), *self.arrivals[&phi]);
        }
    }

    /// Returns the calls that recurse, each with a member that it is typed for.
    fn make_code(&mut self) -> Vec<(Call, usize)> {
        let (stream, columns, plan) = (self.stream, &self.family.columns, self.plan);
        let opens_block = |at: usize| {
            at == 0 || stream[columns[at].nodes[0]].is_label() || columns[at - 1].members != columns[at].members
        };
        self.blocks =
            (0..columns.len()).map(|at| opens_block(at).then(|| self.body.function.append_block(""))).collect();
        self.entry.jump(self.block(0));
        let opened = self.blocks.iter().zip(columns).filter_map(|(block, column)| Some(((*block)?, column.members)));
        self.paths.get_mut().blocks.extend(opened.chain([(self.entry.block(), self.family.everyone())]));
        self.markers = self.place_markers();
        let (mut needs, mut edges) = (plan.needs[..plan.operand_count].iter().peekable(), plan.edges.iter().peekable());
        let mut recursions = Vec::new();
        let mut builder = Builder::at_end(self.block(0));
        for (at, column) in columns.iter().enumerate() {
            if let Some(block) = self.blocks[at] {
                builder = Builder::at_end(block);
            }
            let node = &stream[column.nodes[0]];
            for &(marker, slot) in self.markers.get(&at).into_iter().flatten() {
                let marker = self.body.append(builder.block(), &[marker]);
                marker.set_operand(marker.operand_count() - 2, self.home(slot).0);
            }
            if node.opcode == Opcode::Phi {
                let arrival = self.arrivals[&plan.variables.root(at as Variable)];
                self.assign(&builder, at as Variable, self.load(&builder, (arrival, node.ty), column.members));
            } else if node.inst.is_some() {
                let operands = needs
                    .peeking_take_while(|need| need.column == at)
                    .map(|need| (need, self.value(&builder, need)))
                    .collect_vec();
                let edges = edges.peeking_take_while(|edge| edge.column == at).collect_vec();
                let inst = self.instruction(&builder, at, &edges);
                for (need, value) in operands {
                    inst.set_operand(need.index.expect("an operand has an index") as usize, value);
                    recursions.extend(
                        inst.as_call()
                            .filter(|_| need.arms[0].1 == Origin::Recursion)
                            .map(|call| (call, column.members.trailing_zeros() as usize)),
                    );
                }
            }
            if !node.opcode.is_terminator() && self.blocks[at + 1].is_some() {
                self.dispatch(Builder::at_end(builder.block()), &plan.onward[at]);
            }
        }
        recursions
    }

    /// Appends the instruction of a column, with its result stored and its targets set.
    fn instruction(&self, builder: &Builder, at: usize, edges: &[&Edge]) -> Inst {
        let originals = self.family.columns[at].nodes.iter().map(|&pos| self.stream[pos].instruction()).collect_vec();
        let unwind = edges.last().filter(|_| originals[0].opcode() == Opcode::Invoke);
        unwind.into_iter().for_each(|edge| self.send_to_phis(builder, edge));
        let inst = self.body.append(builder.block(), &originals);
        let keep_result =
            |builder: &Builder| (!inst.ty().is_void()).then(|| self.assign(builder, at as Variable, *inst));
        if edges.is_empty() {
            keep_result(builder);
        }
        let mut known: FxHashMap<&Arms<usize>, Block> = FxHashMap::default();
        for edge in edges {
            let target = *known.entry(&edge.targets).or_insert_with(|| {
                if unwind.is_some_and(|unwind| unwind.index == edge.index) {
                    return self.block(edge.targets[0].1);
                }
                if let (None, [], &[(members, target)]) = (unwind, &edge.phis[..], &edge.targets[..]) {
                    return self.destination(members, target);
                }
                let on_edge = Builder::at_end(self.block_after(builder.block(), members_of_arms(&edge.targets)));
                keep_result(&on_edge);
                self.send_to_phis(&on_edge, edge);
                let block = on_edge.block();
                self.dispatch(on_edge, &edge.targets);
                block
            });
            inst.set_operand(edge.index as usize, target);
        }
        inst
    }

    /// The lifetime markers before each column. A slot keeps them only if all its members have the same ones.
    fn place_markers(&self) -> FxHashMap<usize, Vec<(Inst, Variable)>> {
        let (stream, variables) = (self.stream, &self.plan.variables);
        type Placed = (usize, Hint, Inst);
        let mut by_slot: IndexMap<Variable, IndexMap<usize, Vec<Placed>>> = IndexMap::new();
        for (index, member) in self.family.members.iter().enumerate() {
            for marker in stream.markers_in(member.info.nodes.clone()) {
                let Some(slot) = marker.slot.map(|slot| variables.root(variables.column(index, slot) as Variable))
                else {
                    continue;
                };
                let next = member.nodes[member.nodes.partition_point(|&pos| pos < marker.before)];
                by_slot.entry(slot).or_default().entry(index).or_default().push((
                    variables.column(index, next),
                    marker.hint,
                    marker.inst,
                ));
            }
        }
        let mut by_column: FxHashMap<usize, Vec<(Inst, Variable)>> = FxHashMap::default();
        for (slot, lists) in
            by_slot.into_iter().filter(|(slot, lists)| lists.len() == variables.owners(*slot).count_ones() as usize)
        {
            let places = |list: &Vec<Placed>| list.iter().map(|&(column, hint, _)| (column, hint)).collect_vec();
            // Before LLVM 22 a marker states the slot's size.
            let size = self.home(slot).0.alloca_bytes().map(u128::from);
            let covers =
                |&(.., marker): &Placed| marker.operand_count() == 2 || marker.operand(0).as_unsigned() == size;
            if lists.values().map(places).all_equal() && lists[0].iter().all(covers) {
                lists[0]
                    .iter()
                    .for_each(|&(column, _, marker)| by_column.entry(column).or_default().push((marker, slot)));
            }
        }
        by_column
    }
}
