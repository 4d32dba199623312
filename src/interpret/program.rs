//! A module as the interpreter sees it: the addresses of its globals, its constants, and the code of each function,
//! which is read when it is first called.

use super::World;
use super::aliasing::TypeTree;
use super::code::Code;
use super::memory::{Addresses, Byte, Memory, ObjectId, Region, State, encode};
use super::scalar::{Kind, Scalar, mask};
use super::shape::{Shape, parts};
use super::stop::{Fault, Outcome, Stop, unknown};
use super::{integer, lower};
use crate::llvm::{
    Block, Constant, Flags, Function, Global, Inst, Layout, Linkage, Module, Opcode, Type, TypeKind, Value,
};
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// How deeply constant expressions and aliases may nest.
const MOST_NESTING: usize = 64;

/// The number of an instruction that has been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site(u32);

impl Site {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

const STREAMS: [&str; 3] = ["stdin", "stdout", "stderr"];

pub struct Callee {
    function: Function,
    pub name: String,
    pub is_defined: bool,
    pub convention: u32,
    code: OnceCell<Code>,
}

pub struct Program {
    pub(super) module: Module,
    pub(super) layout: Layout,
    pub(super) world: World,
    pub(super) pointer_bits: u32,
    pub(super) addresses: Addresses,
    /// Each `FILE` is one byte of this, which the program cannot read.
    streams: ObjectId,
    /// Of functions and variables.
    objects: FxHashMap<Value, ObjectId>,
    /// With the object, size and alignment of each.
    variables: Vec<(Global, ObjectId, u64, u64)>,
    callees: FxHashMap<ObjectId, Callee>,
    shapes: RefCell<FxHashMap<Type, Rc<Shape>>>,
    sites: RefCell<Vec<Inst>>,
    pub(super) types: Rc<RefCell<TypeTree>>,
}

impl Program {
    pub fn new(module: Module, world: World) -> Result<Self, Stop> {
        let mut addresses = Addresses::new(world, module.pointer_bytes() * 8);
        let streams = addresses.take(Region::Static, STREAMS.len() as u64, 1)?;
        Ok(Self::placed(module, world, addresses, streams, Rc::default(), |_| None)?)
    }

    /// A later version of this program, which can run on its memory: globals of one name have one address.
    pub(super) fn twin(&self, module: Module) -> Outcome<Self> {
        let known = |global: Global| self.objects.get(&self.module.global(&global.name_bytes())?.value()).copied();
        Self::placed(module, self.world, self.addresses, self.streams, self.types.clone(), known)
    }

    fn placed(
        module: Module,
        world: World,
        mut addresses: Addresses,
        streams: ObjectId,
        types: Rc<RefCell<TypeTree>>,
        known: impl Fn(Global) -> Option<ObjectId>,
    ) -> Outcome<Self> {
        let (layout, pointer_bits) = (module.layout(), module.pointer_bytes() * 8);
        if layout.is_big_endian() || ![32, 64].contains(&pointer_bits) {
            return unknown("big-endian targets, or pointers of other than 32 or 64 bits");
        }
        let (mut objects, mut callees, mut variables) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
        let mut globals = Vec::from_iter(module.variables().chain(module.functions().map(|function| *function)));
        if world == World::Second {
            globals.reverse();
        }
        for global in globals {
            let (size, alignment) = extent(global, layout);
            let id = known(global).map_or_else(|| addresses.take(Region::Static, size, alignment), Ok)?;
            objects.insert(global.value(), id);
            let Some(function) = global.as_function() else {
                variables.push((global, id, size, alignment));
                continue;
            };
            let (name, is_defined, convention) = (function.name(), !function.is_declaration(), function.convention());
            callees.insert(id, Callee { function, name, is_defined, convention, code: OnceCell::new() });
        }
        let (shapes, sites) = Default::default();
        Ok(Self {
            module,
            layout,
            world,
            pointer_bits,
            addresses,
            streams,
            objects,
            variables,
            callees,
            shapes,
            sites,
            types,
        })
    }

    /// Of a function or variable.
    pub fn address(&self, global: Global) -> Scalar {
        self.objects[&global.value()].pointer()
    }

    pub(super) fn stream(&self, name: &str) -> Scalar {
        self.streams.pointer().offset(STREAMS.iter().take_while(|other| **other != name).count() as u64)
    }

    /// The entries of `llvm.global_ctors` or `llvm.global_dtors`, by priority.
    pub(super) fn listed_functions(&self, list: &str) -> Outcome<Vec<Scalar>> {
        let list = self.module.global(list.as_bytes()).and_then(Global::initializer);
        let mut entries = list.map_or(Ok(Vec::new()), |list| self.constant(list))?.as_chunks::<3>().0.to_vec();
        entries.sort_by_key(|[priority, ..]| priority.bits);
        Ok(entries.into_iter().map(|[_, function, _]| function).collect())
    }

    /// The function or variable that each static object is.
    pub(super) fn globals(&self) -> FxHashMap<ObjectId, Global> {
        self.objects.iter().filter_map(|(value, &id)| Some((id, value.as_global()?))).collect()
    }

    /// The blocks whose address is taken lie at the bytes after their function's, so two versions agree on them.
    pub(super) fn label(&self, block: Block) -> Option<Scalar> {
        let place = labels(block.function()).position(|label| label == block)?;
        Some(self.address(*block.function()).offset(1 + place as u64))
    }

    pub(super) fn callee(&self, object: ObjectId) -> Option<&Callee> {
        self.callees.get(&object)
    }

    pub(super) fn code<'a>(&self, callee: &'a Callee) -> Outcome<&'a Code> {
        match callee.code.get() {
            Some(code) => Ok(code),
            None => lower::function(self, callee.function).map(|code| callee.code.get_or_init(|| code)),
        }
    }

    pub(super) fn shape(&self, ty: Type) -> Outcome<Rc<Shape>> {
        let mut shapes = self.shapes.borrow_mut();
        if let Some(shape) = shapes.get(&ty) {
            return Ok(shape.clone());
        }
        Ok(shapes.entry(ty).or_insert(Rc::new(Shape::of(ty, self.layout)?)).clone())
    }

    pub(super) fn add_site(&self, inst: Inst) -> Site {
        let mut sites = self.sites.borrow_mut();
        sites.push(inst);
        Site(sites.len() as u32 - 1)
    }

    pub(super) fn inst(&self, site: Site) -> Option<Inst> {
        self.sites.borrow().get(site.0 as usize).copied()
    }

    /// One for each site.
    pub(super) fn insts(&self) -> Vec<Inst> {
        self.sites.borrow().clone()
    }

    /// Gives the memory the variables that it lacks, with their initializers.
    pub(super) fn load(&self, memory: &mut Memory) -> Outcome<()> {
        for &(variable, id, size, alignment) in &self.variables {
            if let Some(known) = memory.objects.get(&id) {
                // A pass may have raised it.
                if known.alignment < alignment {
                    memory.object_mut(id).alignment = alignment;
                }
                continue;
            }
            let object = memory.insert(id, size, alignment, Byte::default())?;
            let filled = match (variable.initializer(), &variable.name()[..]) {
                (Some(initializer), _) => self.initialize(initializer, &mut object.bytes),
                (None, name) if STREAMS.contains(&name) => {
                    encode(&self.stream(name), &mut object.bytes, None);
                    Ok(())
                }
                (None, name) => unknown(format!("the external variable @{name}")),
            };
            object.state = match filled.map_err(|fault| *fault) {
                Err(Fault::Unknown(reason) | Fault::Undefined(reason, _)) => State::Opaque(reason.into()),
                _ if variable.is_constant_variable() => State::Constant,
                _ => State::Live,
            };
        }
        Ok(())
    }

    fn initialize(&self, whole: Constant, bytes: &mut [Byte]) -> Outcome<()> {
        let mut pending = vec![(0, whole)];
        while let Some((offset, constant)) = pending.pop() {
            let (ty, bytes) = (constant.ty(), &mut bytes[offset as usize..]);
            match ty.kind() {
                _ if constant.is_zero() => {}
                TypeKind::Array | TypeKind::Struct if constant.is_undefined() => {
                    bytes[..self.layout.stored_bytes(ty) as usize].fill(Byte::UNDEF)
                }
                TypeKind::Array | TypeKind::Struct => match constant.data(usize::MAX) {
                    data if data.len() as u64 == self.layout.stored_bytes(ty) => {
                        bytes.iter_mut().zip(data).for_each(|(byte, bits)| *byte = Byte::new(bits))
                    }
                    _ => {
                        let part = |((at, _), index)| Some((offset + at, constant.element(index)?));
                        pending.extend(parts(ty, self.layout).zip(0..).filter_map(part));
                    }
                },
                _ => {
                    let shape = self.shape(ty)?;
                    if shape.is_bit_packed {
                        return unknown(format!("{ty} in memory"));
                    }
                    bytes[..shape.stored_bytes as usize].copy_from_slice(&shape.image(&self.constant(constant)?));
                }
            }
        }
        Ok(())
    }

    pub(super) fn constant(&self, whole: Constant) -> Outcome<Vec<Scalar>> {
        let (mut scalars, mut pending) = (Vec::new(), vec![whole]);
        while let Some(constant) = pending.pop() {
            let (ty, shape) = (constant.ty(), self.shape(constant.ty())?);
            let widths = shape.leaves.iter().map(|leaf| leaf.kind.width());
            match ty.kind() {
                _ if constant.is_poison() => scalars.extend(widths.map(|_| Scalar::POISON)),
                _ if constant.is_undefined() => scalars.extend(widths.map(Scalar::undefined)),
                _ if constant.is_zero() => scalars.extend(widths.map(|_| Scalar::default())),
                TypeKind::Array | TypeKind::Struct | TypeKind::Vector => {
                    let count = parts(ty, self.layout).count() as u32;
                    let elements: Option<Vec<_>> = (0..count).rev().map(|index| constant.element(index)).collect();
                    pending.extend(elements.map_or_else(|| unknown(format!("the constant {}", *constant)), Ok)?);
                }
                _ if shape.leaves.len() > 1 && !constant.is_expression() => {
                    let limb =
                        |bytes: &[u8]| bytes.iter().rev().fold(0, |sum: u128, &byte| sum << 8 | u128::from(byte));
                    let data = constant.data(usize::MAX);
                    scalars.extend(
                        data.chunks(16).zip(widths).map(|(bytes, width)| Scalar::new(limb(bytes) & mask(width))),
                    );
                }
                _ => scalars.push(self.scalar(constant.value(), MOST_NESTING)?),
            }
        }
        Ok(scalars)
    }

    fn scalar(&self, value: Value, nesting: usize) -> Outcome<Scalar> {
        let refuse = || unknown(format!("the constant {value}"));
        let (Some(constant), [leaf], 1..) = (value.as_constant(), &self.shape(value.ty())?.leaves.clone()[..], nesting)
        else {
            return refuse();
        };
        let (width, operand) = (leaf.kind.width(), |index| self.scalar(value.operand(index), nesting - 1));
        if let Some(bits) = value.as_unsigned().or(value.as_float_bits()) {
            return Ok(Scalar::new(bits));
        }
        if let Some(label) = constant.addressed_block().and_then(|block| self.label(block)) {
            return Ok(label);
        }
        Ok(match (value.as_global(), self.objects.get(&value), constant.expression_opcode()) {
            (Some(global), ..) if global.linkage() == Linkage::ExternalWeak && global.is_variable() => return refuse(),
            (_, Some(object), _) => object.pointer(),
            (Some(global), ..) if global.is_alias() => operand(0)?,
            _ if constant.is_zero() => Scalar::default(),
            _ if constant.is_undefined() => Scalar::POISON,
            (.., Some(Opcode::Gep)) => {
                let base = operand(0)?;
                let mut address = base.bits as i128;
                for (index, stride) in lower::strides(value, self.layout)? {
                    let width = index.map_or(64, |index| index.ty().int_width().unwrap_or(64));
                    let count = index.map_or(Ok(Scalar::new(1u8)), |index| self.scalar(index, nesting - 1))?;
                    address =
                        address.wrapping_add(super::scalar::signed(count.bits, width).wrapping_mul(stride.into()));
                }
                Scalar { bits: address as u128 & mask(width), ..base }
            }
            (.., Some(Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr | Opcode::Trunc | Opcode::BitCast)) => {
                let source = operand(0)?;
                integer::resize(Opcode::Trunc, Flags::empty(), &source, width, width)
            }
            (.., Some(opcode)) if opcode.is_binary() && leaf.kind == Kind::Integer(width) => {
                integer::binary(opcode, Flags::empty(), &operand(0)?, &operand(1)?, width)?
            }
            _ => return refuse(),
        })
    }
}

fn labels(function: Function) -> impl Iterator<Item = Block> {
    function.blocks().filter(|block| block.has_address_taken())
}

/// The size and the alignment of a variable, or the room for a function's labels.
fn extent(global: Global, layout: Layout) -> (u64, u64) {
    match global.is_variable() && global.value_type().has_fixed_size() {
        true => (layout.allocated_bytes(global.value_type()), layout.variable_alignment(global)),
        false => (global.as_function().map_or(0, |function| labels(function).count() as u64), 1),
    }
}
