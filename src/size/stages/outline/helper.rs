//! Builds the helper that an interface describes.

use super::interface::{Binding, Exit, Interface};
use crate::llvm::{Block, Builder, Function, Inst, Opcode, Place, TailKind, Type, Value};
use crate::size::share::body::SharedBody;
use crate::size::share::stream::{Role, Stream};
use itertools::Itertools;

impl Interface {
    /// The type of the number that tells the exits apart, which is the helper's last result.
    pub fn signal_type(&self, stream: &Stream) -> Option<Type> {
        let width = if self.exits.len() == 2 { 1 } else { 32 };
        (self.exits.len() > 1).then(|| stream[self.regions.range(0).start].ty.scalar().with_int_width(width))
    }
}

pub fn build(stream: &Stream, interface: &Interface) -> Function {
    let sources: Vec<Function> =
        interface.regions.ranges().map(|range| stream.function_of(range.start).function).dedup().collect();
    let module = sources[0].module();
    let results: Vec<Type> =
        interface.fields.iter().map(|field| field.ty).chain(interface.signal_type(stream)).collect();
    let result_type = match results[..] {
        [] => module.void_type(),
        [only] => only,
        _ => module.struct_type(&results),
    };
    let parameters: Vec<Type> = interface.parameters.iter().map(|(ty, _)| *ty).collect();
    let body = SharedBody::new(".outlined", result_type.function(&parameters, false), &sources);
    let helper = body.function;
    declare_behaviour(stream, interface, &body, &sources);

    let lead = interface.regions.range(0);
    let entry = helper.append_block("");
    let exits: Vec<Block> = interface.edges.iter().map(|_| helper.append_block("")).collect();
    let mut block = entry;
    // The block and the copy of each node.
    let mut copies: Vec<(Block, Option<Inst>)> = Vec::with_capacity(lead.len());
    for (offset, pos) in lead.clone().enumerate() {
        if stream[pos].is_label() {
            let previous = std::mem::replace(&mut block, helper.append_block(""));
            block.move_after(previous);
        }
        let originals =
            || interface.regions.ranges().map(|range| stream[range.start + offset as u32].instruction()).collect_vec();
        let is_copied = stream[pos].inst.is_some() && stream[pos].opcode != Opcode::Ret;
        copies.push((block, is_copied.then(|| body.append(block, &originals()))));
    }
    if stream[lead.start].is_label() {
        Builder::at_end(entry).jump(copies[0].0);
    }
    for (edge, &exit) in interface.edges.iter().zip(&exits) {
        if !matches!(interface.exits[edge.exit], Exit::Label(_)) {
            Builder::at_end(copies[edge.from as usize].0).jump(exit);
        }
    }

    let arguments: Vec<Value> = helper.arguments().map(Into::into).collect();
    let value_of = |binding: Binding| match binding {
        Binding::Local(offset) => *copies[offset as usize].1.expect("a value has an instruction"),
        Binding::Parameter(index) => arguments[index],
        Binding::Constant(source) => stream.value(source),
        other => unreachable!("{other:?} is no value"),
    };
    for (index, (edge, &exit)) in interface.edges.iter().zip(&exits).enumerate() {
        let fields = interface.fields.iter().map(|field| field.values[index].map_or(*field.ty.poison(), value_of));
        let signal = interface.signal_type(stream).map(|ty| *ty.unsigned(edge.exit as u128));
        let builder = Builder::at_end(exit);
        let mut values = fields.chain(signal);
        let insert = |packed, (index, value)| builder.insert_field(packed, index, value);
        builder.ret(if results.len() < 2 {
            values.next()
        } else {
            Some(values.enumerate().fold(*result_type.poison(), insert))
        });
    }
    let no_pad = interface.unwind.is_some().then(|| helper.append_block(""));
    let block_of = |binding: Binding| match binding {
        Binding::Local(offset) => copies[offset as usize].0,
        Binding::Edge(edge) => exits[edge],
        Binding::Unwind => no_pad.expect("the region unwinds"),
        _ => entry,
    };
    let mut unwinding = Vec::new();
    for operands in interface.operands.chunk_by(|a, b| a.0 == b.0) {
        let copy = copies[operands[0].0 as usize].1.expect("only an instruction has operands");
        if let Some(phi) = copy.as_phi() {
            // The stream has a block's landingpad before its phis.
            phi.move_before(copy.block().first_non_phi());
            phi.set_incoming(operands.iter().tuples().map(|(value, edge)| (value_of(value.3), block_of(edge.3))));
            continue;
        }
        for &(_, index, role, binding) in operands {
            copy.set_operand(
                index as usize,
                if role == Role::Target { block_of(binding).value() } else { value_of(binding) },
            );
            unwinding.extend((binding == Binding::Unwind).then_some(copy));
        }
    }
    if let Some(no_pad) = no_pad {
        Builder::at_end(no_pad).unreachable();
        unwinding.into_iter().for_each(Inst::change_invoke_to_call);
        no_pad.erase();
    }
    // The helper has no stack slots, so no callee can reach into its frame.
    for call in helper.insts().filter(|inst| inst.opcode() == Opcode::Call).filter_map(|inst| inst.as_call()) {
        if call.tail_kind() == TailKind::None {
            call.set_tail_kind(TailKind::Tail);
        }
    }
    helper
}

fn declare_behaviour(stream: &Stream, interface: &Interface, body: &SharedBody, sources: &[Function]) {
    let attributes = body.function.attributes();
    let throws = |pos| stream[pos].may_throw && stream[pos].opcode != Opcode::Invoke;
    if interface.unwind.is_some() {
        attributes
            .get(Place::Function, "nounwind")
            .into_iter()
            .for_each(|nounwind| attributes.remove(Place::Function, nounwind));
    } else if !interface.regions.ranges().flatten().any(|pos| throws(pos) || stream[pos].opcode == Opcode::LandingPad) {
        attributes.add_keyword(Place::Function, "nounwind");
    }
    if interface.exits.is_empty() {
        attributes.add_keyword(Place::Function, "noreturn");
    }
    let result_type = body.function.value_type().return_type();
    if interface.exits == [Exit::Return]
        && sources.iter().all(|source| source.value_type().return_type() == result_type)
    {
        body.keep_extension(Place::Return, sources.iter().map(|&source| (source, Place::Return)));
    }
}
