//! Reads a function into `Code`.

use super::code::{CallSite, Code, Contract, Edge, MemoryAccess, Op, Operand, Slot, Step, Target};
use super::facts::Facts;
use super::program::Program;
use super::promises::Effects;
use super::scalar::{Kind, LIMB_BITS, Scalar};
use super::shape::parts;
use super::stop::{Fault, Outcome, unknown};
use crate::llvm::{Attributes, Block, Call, Function, Inst, Layout, Opcode, Place, TailKind, Type, TypeKind, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

struct Reader<'a> {
    program: &'a Program,
    operands: FxHashMap<Value, Operand>,
    /// The number of each block's first step.
    starts: FxHashMap<Block, u32>,
    /// For each edge, the phis and what they take on it.
    arrivals: FxHashMap<(Block, Block), Vec<(Value, Value)>>,
    constants: Vec<Scalar>,
    registers: u32,
}

pub fn function(program: &Program, function: Function) -> Outcome<Code> {
    let (operands, starts, arrivals, constants) = Default::default();
    let mut reader = Reader { program, operands, starts, arrivals, constants, registers: 0 };
    let parameters: Vec<_> = function.arguments().map(|parameter| reader.operand(parameter.value())).try_collect()?;
    let mut count = 0;
    for block in function.blocks() {
        reader.starts.insert(block, count);
        count += block.insts().count() as u32;
        for phi in block.phis() {
            for (value, source) in phi.incoming().unique_by(|&(_, source)| source) {
                reader.arrivals.entry((source, block)).or_default().push((phi.value(), value));
            }
        }
    }
    let steps = function.insts().map(|inst| reader.step(inst)).collect();
    let contract =
        reader.contract(function.attributes(), function.value_type(), function.convention(), parameters.len())?;
    let (is_variadic, result_kind) = (contract.ty.is_variadic(), program.shape(contract.ty.return_type())?.kind());
    Ok(Code {
        function,
        contract,
        parameters,
        is_variadic,
        result_kind,
        registers: reader.registers,
        constants: reader.constants,
        steps,
    })
}

/// What a GEP adds: each index with its stride, and for a field of a struct no index and its offset.
pub fn strides(gep: Value, layout: Layout) -> Outcome<Vec<(Option<Value>, u64)>> {
    let mut ty = gep.indexed_type();
    if !ty.has_fixed_size() {
        return unknown(format!("the size of {ty}"));
    }
    let mut terms = Vec::from_iter(gep.operands().nth(1).map(|index| (Some(index), layout.allocated_bytes(ty))));
    for index in gep.operands().skip(2) {
        if let Some(element) = ty.element() {
            terms.push((Some(index), layout.allocated_bytes(element)));
            ty = element;
        } else {
            let scalar = index.as_constant().and_then(|it| it.splat_value()).map_or(index, |it| it.value());
            let field = scalar.as_unsigned().expect("a field goes by a constant") as usize;
            terms.push((None, layout.field_offset(ty, field)));
            ty = ty.fields()[field];
        }
    }
    Ok(terms)
}

impl Reader<'_> {
    fn add_constant(&mut self, scalars: &[Scalar]) -> Slot {
        self.constants.extend(scalars);
        Slot::Constant((self.constants.len() - scalars.len()) as u32)
    }

    fn operand(&mut self, value: Value) -> Outcome<Operand> {
        if let Some(&known) = self.operands.get(&value) {
            return Ok(known);
        }
        let shape = self.program.shape(value.ty())?;
        let lanes = shape.leaves.len() as u32;
        let slot = match value.as_constant() {
            Some(constant) => self.add_constant(&self.program.constant(constant)?),
            None => {
                self.registers += lanes;
                Slot::Register(self.registers - lanes)
            }
        };
        Ok(*self.operands.entry(value).or_insert(Operand { slot, lanes, kind: shape.kind() }))
    }

    fn register(&mut self, value: Value) -> Outcome<u32> {
        let (Slot::Register(first) | Slot::Constant(first)) = self.operand(value)?.slot;
        Ok(first)
    }

    fn slots(&mut self, value: Value) -> Outcome<Vec<Slot>> {
        self.operand(value).map(|operand| (0..operand.lanes).map(|lane| operand.slot.lane(lane)).collect())
    }

    fn step(&mut self, inst: Inst) -> Step {
        let (site, flags) = (self.program.add_site(inst), inst.flags());
        let mut read = || {
            let Operand { lanes, kind, .. } = self.operand(inst.value())?;
            Ok(Step { op: self.op(inst)?, flags, result: self.register(inst.value())?, lanes, kind, site })
        };
        read().unwrap_or_else(|fault: Box<Fault>| {
            let what = if let Fault::Unknown(what) = *fault { what } else { "this instruction".into() };
            Step { op: Op::Unknown(what), flags, result: 0, lanes: 0, kind: Kind::Integer(1), site }
        })
    }

    fn edge(&mut self, from: Inst, target: Block) -> Outcome<Edge> {
        let mut moves = Vec::new();
        for (phi, value) in self.arrivals.get(&(from.block(), target)).cloned().unwrap_or_default() {
            moves.extend((self.register(phi)?..).zip(self.slots(value)?));
        }
        Ok(Edge { target: self.starts[&target], moves })
    }

    fn two_edges(&mut self, inst: Inst) -> Outcome<[Edge; 2]> {
        let (first, second) = inst.successors().collect_tuple().expect("it has two successors");
        Ok([self.edge(inst, first)?, self.edge(inst, second)?])
    }

    fn access(&mut self, inst: Inst, address: usize, ty: Type) -> Outcome<MemoryAccess> {
        let (shape, module) = (self.program.shape(ty)?, self.program.module);
        if shape.is_bit_packed {
            return unknown(format!("{ty} in memory"));
        }
        let tag = inst.metadata().into_iter().find(|&(kind, _)| kind == module.metadata_kind("tbaa"));
        let name = |text| module.metadata_value(text).to_string().trim_start_matches('!').to_owned();
        Ok(MemoryAccess {
            address: self.operand(inst.operand(address))?.slot,
            shape,
            alignment: inst.alignment().unwrap_or(1).into(),
            access_type: tag.and_then(|(_, tag)| self.program.types.borrow_mut().of_tag(tag, name)),
            is_volatile: inst.is_volatile(),
        })
    }

    /// The number of the first scalar of the field that `extractvalue` or `insertvalue` names.
    fn field_start(&self, inst: Inst) -> Outcome<usize> {
        let (mut ty, mut start) = (inst.operand(0).ty(), 0);
        for index in inst.immediates() {
            let mut fields = parts(ty, self.program.layout).map(|(_, field)| field);
            for earlier in fields.by_ref().take(index as usize) {
                start += self.program.shape(earlier)?.leaves.len();
            }
            ty = fields.next().expect("the field exists");
        }
        Ok(start)
    }

    fn crosses_scalars(inst: Inst) -> bool {
        let is_wide = |ty: Type| ty.int_width().is_some_and(|width| width > LIMB_BITS);
        let opcode = inst.opcode();
        (opcode.is_binary() || opcode.is_cast() || opcode == Opcode::ICmp)
            && (is_wide(inst.ty())
                || is_wide(inst.operand(0).ty())
                || inst.ty().lanes() != inst.operand(0).ty().lanes())
    }

    fn op(&mut self, inst: Inst) -> Outcome<Op> {
        let (opcode, layout) = (inst.opcode(), self.program.layout);
        let mut at = |index| self.operand(inst.operand(index));
        Ok(match opcode {
            _ if Self::crosses_scalars(inst) => {
                let operands = (0..inst.operand_count()).map(at).try_collect()?;
                let widths =
                    [self.program.shape(inst.operand(0).ty())?.widths(), self.program.shape(inst.ty())?.widths()];
                Op::Bits { opcode, predicate: inst.predicate(), operands, widths }
            }
            _ if opcode.is_binary() => Op::Binary(opcode, at(0)?, at(1)?),
            _ if opcode.is_cast() => Op::Unary(opcode, at(0)?),
            Opcode::FNeg | Opcode::Freeze => Op::Unary(opcode, at(0)?),
            Opcode::ICmp | Opcode::FCmp => Op::Compare(inst.predicate().expect("it compares"), at(0)?, at(1)?),
            Opcode::Select => Op::Select(at(0)?, at(1)?, at(2)?),
            Opcode::Phi | Opcode::Fence => Op::Nothing,
            Opcode::ExtractElement => Op::ExtractLane { vector: at(0)?, index: at(1)?.slot },
            Opcode::InsertElement => Op::InsertLane { vector: at(0)?, value: at(1)?.slot, index: at(2)?.slot },
            Opcode::ShuffleVector => {
                let lanes = [self.slots(inst.operand(0))?, self.slots(inst.operand(1))?].concat();
                let poison = self.add_constant(&[Scalar::POISON]);
                Op::Gather(
                    inst.immediates()
                        .iter()
                        .map(|&lane| usize::try_from(lane).map_or(poison, |at| lanes[at]))
                        .collect(),
                )
            }
            Opcode::ExtractValue => {
                let (start, count) = (self.field_start(inst)?, self.slots(inst.value())?.len());
                Op::Gather(self.slots(inst.operand(0))?[start..start + count].to_vec())
            }
            Opcode::InsertValue => {
                let (start, mut whole, field) =
                    (self.field_start(inst)?, self.slots(inst.operand(0))?, self.slots(inst.operand(1))?);
                whole[start..start + field.len()].copy_from_slice(&field);
                Op::Gather(whole)
            }
            Opcode::Gep => {
                let one = Operand { slot: self.add_constant(&[Scalar::new(1u8)]), lanes: 1, kind: Kind::Integer(8) };
                let mut terms = Vec::new();
                for (index, stride) in strides(inst.value(), layout)? {
                    if stride != 0 && index.is_none_or(|index| index.as_unsigned() != Some(0)) {
                        terms.push((index.map_or(Ok(one), |index| self.operand(index))?, stride));
                    }
                }
                Op::Gep(self.operand(inst.operand(0))?, terms)
            }
            Opcode::Alloca => {
                let ty = inst.source_type().expect("an alloca has a type");
                let is_start = |user: Value| user.as_inst().and_then(Inst::intrinsic) == Some("llvm.lifetime.start");
                Op::Alloca {
                    count: at(0)?.slot,
                    size: if ty.has_fixed_size() {
                        layout.allocated_bytes(ty)
                    } else {
                        unknown(format!("the size of {ty}"))?
                    },
                    alignment: inst.alignment().unwrap_or(1).into(),
                    starts_dormant: inst.users().any(is_start),
                }
            }
            Opcode::Load => Op::Load(self.access(inst, 0, inst.ty())?, Facts::with_metadata(None, inst)),
            Opcode::Store => Op::Store(self.access(inst, 1, inst.operand(0).ty())?, self.operand(inst.operand(0))?),
            Opcode::AtomicRmw if !inst.ty().is_vector() => {
                Op::Update(self.access(inst, 0, inst.ty())?, inst.atomic_mode() >> 8, self.operand(inst.operand(1))?)
            }
            Opcode::CmpXchg => {
                Op::Exchange { expected: at(1)?, new: at(2)?, access: self.access(inst, 0, inst.operand(1).ty())? }
            }
            Opcode::Call | Opcode::Invoke => Op::Call(Box::new(self.call(inst.as_call().expect("it calls"))?)),
            Opcode::Br => match inst.condition() {
                Some(condition) => Op::Branch(self.operand(condition)?.slot, self.two_edges(inst)?),
                None => Op::Jump(self.edge(inst, inst.successors().next().expect("a jump has a target"))?),
            },
            Opcode::Switch | Opcode::IndirectBr if at(0)?.lanes == 1 => self.switch(inst)?,
            Opcode::Ret => Op::Return((0..inst.operand_count()).map(at).next().transpose()?),
            Opcode::LandingPad => Op::LandingPad,
            Opcode::Resume => Op::Resume,
            Opcode::Unreachable => Op::Unreachable,
            _ => return unknown(format!("'{}'", opcode.name())),
        })
    }

    fn switch(&mut self, inst: Inst) -> Outcome<Op> {
        let (cases, default) = match inst.opcode() {
            Opcode::Switch => {
                (inst.cases().map(|(case, to)| (case.as_unsigned(), to)).collect_vec(), inst.successors().next())
            }
            _ => (inst.successors().map(|to| (self.program.label(to).map(|label| label.bits), to)).collect(), None),
        };
        let cases = cases.into_iter().filter_map(|(value, to)| Some((value?, to))).sorted_by_key(|&(value, _)| value);
        let cases = cases.map(|(value, to)| self.edge(inst, to).map(|edge| (value, edge))).try_collect()?;
        Ok(Op::Switch(self.operand(inst.operand(0))?.slot, cases, default.map(|to| self.edge(inst, to)).transpose()?))
    }

    fn contract(&self, attributes: Attributes, ty: Type, convention: u32, count: usize) -> Outcome<Contract> {
        let facts = |place| Facts::of_attributes(attributes, place, self.program.module);
        Ok(Contract {
            ty,
            convention,
            parameters: (0..count).map(|index| facts(Place::Parameter(index))).try_collect()?,
            result: facts(Place::Return)?,
            effects: Effects::of(attributes),
            never_returns: attributes.has(Place::Function, "noreturn"),
            never_unwinds: attributes.has(Place::Function, "nounwind"),
        })
    }

    fn call(&mut self, call: Call) -> Outcome<CallSite> {
        let intrinsic = call.intrinsic().map(|name| &name["llvm.".len()..]);
        if call.callee().as_inline_asm().is_some() {
            return unknown("inline assembly");
        } else if let Some(bundle) = call.bundles().first().filter(|_| intrinsic != Some("assume")) {
            return unknown(format!("the operand bundle \"{}\"", bundle.tag.escape_ascii()));
        }
        let values = call.arguments().filter(|argument| argument.ty().kind() != TypeKind::Metadata).collect_vec();
        let mut contract = self.contract(call.attributes(), call.function_type(), call.convention(), values.len())?;
        contract.result = Facts::with_metadata(contract.result, *call);
        Ok(CallSite {
            target: match intrinsic {
                Some(name) => Target::Intrinsic(name),
                None => Target::Pointer(self.operand(call.callee())?.slot),
            },
            arguments: values.iter().map(|&value| self.operand(value)).try_collect()?,
            argument_types: values.iter().map(|value| value.ty()).collect(),
            contract,
            is_direct: call.callee().as_constant().is_some(),
            is_tail: matches!(call.tail_kind(), TailKind::Tail | TailKind::MustTail),
            edges: (call.opcode() == Opcode::Invoke).then(|| self.two_edges(*call)).transpose()?,
        })
    }
}
