//! From the values and the memory of a run back to IR.

use super::divergence::Suspect;
use super::memory::{Byte, ObjectId, State, decode};
use super::scalar::{LIMB_BITS, Scalar, Tag};
use crate::llvm::{Constant, Global, Linkage, Module, Type, TypeKind};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::rc::Rc;

type Locate<'a> = &'a mut dyn FnMut(ObjectId) -> Option<Global>;

fn scalar_constant(ty: Type, scalar: &Scalar, locate: Locate) -> Option<Constant> {
    match (ty.kind(), scalar.tag) {
        (TypeKind::Pointer, Tag::Pointer(object, _)) => {
            let (global, offset) = (locate(object)?, (scalar.bits as u64).wrapping_sub(object.address()) as i64);
            // What lies past a function's address is a label.
            (offset == 0 || global.is_variable()).then(|| global.offset(offset))
        }
        (TypeKind::Integer, _) if ty.int_width() > Some(LIMB_BITS) => None,
        (TypeKind::Integer | TypeKind::Float | TypeKind::Pointer, _) => Some(ty.of_bits(scalar.bits)),
        _ => None,
    }
}

/// A scalar, or a vector or aggregate of scalars. Poison and undef become zero.
pub(super) fn constant(ty: Type, scalars: &[Scalar], locate: Locate) -> Option<Constant> {
    let types = match (ty.kind(), ty.element()) {
        (TypeKind::Struct, _) => ty.fields(),
        (_, Some(element)) => vec![element; scalars.len()],
        _ => return scalar_constant(ty, scalars.first()?, locate),
    };
    let parts = types.iter().zip(scalars).map(|(&ty, scalar)| scalar_constant(ty, scalar, locate));
    let parts: Vec<_> = parts.collect::<Option<_>>()?;
    (parts.len() == types.len() && !parts.is_empty()).then(|| ty.aggregate(&parts))
}

/// Gives a copy of a module the memory with which a suspect was called. Heap blocks and stack slots become variables.
pub struct Capture<'a> {
    suspect: &'a Suspect,
    module: Module,
    /// In the copy.
    globals: FxHashMap<ObjectId, Global>,
    /// The objects whose variable does not hold their content yet.
    pending: Vec<ObjectId>,
}

impl<'a> Capture<'a> {
    pub fn new(suspect: &'a Suspect, copy: Module) -> Self {
        let twins: FxHashMap<_, _> = suspect.function.module().globals().zip(copy.globals()).collect();
        let globals: FxHashMap<_, _> = suspect.shared.globals.iter().map(|(&id, global)| (id, twins[global])).collect();
        let has_changed = |id: &ObjectId| {
            let [now, initial] = [&suspect.memory, &suspect.shared.initial].map(|memory| memory.objects.get(id));
            now.zip(initial).is_some_and(|(now, initial)| !Rc::ptr_eq(now, initial))
        };
        let pending =
            globals.keys().copied().filter(|id| suspect.reads.contains_key(id) && has_changed(id)).sorted().collect();
        Self { suspect, module: copy, globals, pending }
    }

    fn locate(&mut self, id: ObjectId) -> Option<Global> {
        if let Some(&known) = self.globals.get(&id) {
            return Some(known);
        }
        let object = self.suspect.memory.objects.get(&id)?;
        let variable = self.module.add_variable("object", self.module.int_type(8).zero());
        variable.set_variable_alignment(object.alignment as u32);
        self.pending.push(id);
        Some(*self.globals.entry(id).or_insert(variable))
    }

    /// It is valid until `finish`. A pointer to what is gone becomes null.
    pub fn constant(&mut self, ty: Type, scalars: &[Scalar]) -> Constant {
        constant(ty, scalars, &mut |id| self.locate(id)).unwrap_or_else(|| ty.zero())
    }

    /// Takes the scalars of the next value of that type from the front of `scalars`.
    pub fn next_constant(&mut self, ty: Type, scalars: &mut &[Scalar]) -> Constant {
        let count = super::shape::Shape::of(ty, self.module.layout()).map_or(0, |shape| shape.leaves.len());
        self.constant(ty, scalars.split_off(..count).unwrap_or_default())
    }

    /// What the call does not read becomes zero.
    fn content(&mut self, id: ObjectId) -> Constant {
        let (module, suspect) = (self.module, self.suspect);
        let (object, size) = (&suspect.memory.objects[&id], module.pointer_bytes() as usize);
        let is_read =
            |offset: usize| object.state != State::Dormant && suspect.reads.get(&id).is_some_and(|read| read[offset]);
        let bytes = Vec::from_iter(
            (0..).zip(&object.bytes).map(|(at, &byte)| if is_read(at) { byte } else { Byte::default() }),
        );
        let (mut parts, mut plain, mut rest) = (Vec::new(), Vec::new(), &bytes[..]);
        while let Some(first) = rest.first() {
            let value =
                rest.get(..size).filter(|_| first.tag != Tag::Plain).map(|bytes| decode(bytes, 8 * size as u32));
            let pointer = value.filter(|value| matches!(value.tag, Tag::Pointer(..)));
            match pointer {
                Some(pointer) => {
                    parts.extend(plain_parts(module, &std::mem::take(&mut plain)));
                    parts.push(self.constant(module.pointer_type(), &[pointer]));
                }
                None => plain.push(first.bits),
            }
            rest = &rest[pointer.map_or(1, |_| size)..];
        }
        parts.extend(plain_parts(module, &plain));
        if let [only] = parts[..] { only } else { module.constant_struct(&parts, true) }
    }

    /// Fills the variables, which replaces them. Gives those that the call frees or resizes, each with its size.
    pub fn finish(mut self) -> Vec<(Global, usize)> {
        while let Some(id) = self.pending.pop() {
            let (content, alignment) = (self.content(id), self.suspect.memory.objects[&id].alignment);
            let variable = self.globals[&id].with_content(content);
            variable.set_variable_alignment(alignment as u32);
            if variable.linkage() == Linkage::Common {
                variable.set_linkage(Linkage::External);
            }
            self.globals.insert(id, variable);
        }
        let with_size = |id| Some((*self.globals.get(id)?, self.suspect.memory.objects[id].bytes.len()));
        self.suspect.freed.iter().filter_map(with_size).collect()
    }
}

/// An integer if there are as many bytes as in one, or else arrays, with long runs of zeros apart.
fn plain_parts(module: Module, bytes: &[u8]) -> Vec<Constant> {
    const CHUNK: usize = 16;
    if [1, 2, 4, 8].contains(&bytes.len()) {
        let value = bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u128::from(byte));
        return vec![module.int_type(8 * bytes.len() as u32).unsigned(value)];
    }
    let runs = bytes.chunks(CHUNK).chunk_by(|chunk| chunk.iter().all(|&byte| byte == 0));
    runs.into_iter().map(|(_, run)| module.byte_array(&run.flatten().copied().collect_vec())).collect()
}
