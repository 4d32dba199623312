//! Objects and their bytes. A copy of the memory shares each object with the original until one of them writes to it.

use super::World;
use super::aliasing::AccessType;
use super::scalar::{Scalar, Tag, mask};
use super::stop::{Outcome, require, undefined, unknown};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::ops::RangeInclusive;
use std::rc::Rc;

/// Each byte of the program takes 16 of ours.
const MOST_BYTES: u64 = 64 << 20;
/// Every object starts at a multiple of this, and at least so far from its neighbours.
const GRAIN: u64 = 16;

/// Follows from the object's address, which is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(NonZeroU32);

impl ObjectId {
    /// The object that would start at an address.
    pub fn at(address: u128) -> Option<Self> {
        let number = u32::try_from(address / u128::from(GRAIN)).ok().filter(|_| address.is_multiple_of(GRAIN.into()));
        NonZeroU32::new(number?).map(Self)
    }

    pub fn address(self) -> u64 {
        u64::from(self.0.get()) * GRAIN
    }

    pub fn pointer(self) -> Scalar {
        Scalar { tag: Tag::Pointer(self, None), ..Scalar::new(self.address()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    Static,
    Heap,
    Stack,
}

/// Hands out addresses. Each region has its own, so a pass that removes a stack slot moves nothing on the heap.
#[derive(Clone, Copy, Debug)]
pub struct Addresses {
    next: [u64; 3],
    region_bytes: u64,
}

impl Addresses {
    pub fn new(world: World, pointer_bits: u32) -> Self {
        let region_bytes = if pointer_bits < 64 { 1 << 30 } else { 1 << 34 };
        let starts = if world == World::First {
            [1, 2, 3].map(|at| at * region_bytes)
        } else {
            [3, 2, 1].map(|at| at * region_bytes + 0x0123_4570)
        };
        Self { next: starts, region_bytes }
    }

    pub fn take(&mut self, region: Region, size: u64, alignment: u64) -> Outcome<ObjectId> {
        let next = &mut self.next[region as usize];
        let start = next.next_multiple_of(alignment.clamp(GRAIN, 1 << 32));
        if size > MOST_BYTES || (start + size + GRAIN) / self.region_bytes != *next / self.region_bytes {
            return too_much_memory();
        }
        *next = start + size + GRAIN;
        Ok(ObjectId(NonZeroU32::new((start / GRAIN) as u32).expect("no region starts at zero")))
    }

    pub fn region(&self, object: ObjectId) -> Region {
        let holds =
            |&region: &Region| self.next[region as usize] / self.region_bytes == object.address() / self.region_bytes;
        [Region::Stack, Region::Heap].into_iter().find(holds).unwrap_or(Region::Static)
    }

    /// Whether the object was made before this copy was taken.
    pub fn has_given(&self, object: ObjectId) -> bool {
        object.address() < self.next[self.region(object) as usize]
    }
}

fn too_much_memory<T>() -> Outcome<T> {
    unknown(format!("programs that hold more than {} MiB", MOST_BYTES >> 20))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Byte {
    pub bits: u8,
    pub undef: u8,
    /// The `!tbaa` type of the store that wrote it.
    pub stored_as: Option<AccessType>,
    pub tag: Tag,
}

impl Byte {
    pub const UNDEF: Self = Self { bits: 0, undef: u8::MAX, stored_as: None, tag: Tag::Plain };

    pub fn new(bits: u8) -> Self {
        Self { bits, ..Self::default() }
    }
}

/// Reads a little-endian value.
#[inline]
pub fn decode(bytes: &[Byte], width: u32) -> Scalar {
    let (mut bits, mut undef, mut tag) = (0, 0, bytes[0].tag);
    for byte in bytes.iter().rev() {
        (bits, undef) = (bits << 8 | u128::from(byte.bits), undef << 8 | u128::from(byte.undef));
        match (byte.tag, tag) {
            (Tag::Poison(_), _) => return Scalar { tag: byte.tag, ..Scalar::POISON },
            (Tag::Plain, Tag::Pointer(..)) => tag = Tag::Plain,
            _ => {}
        }
    }
    Scalar { bits: bits & mask(width), undef: undef & mask(width), tag }
}

#[inline]
pub fn encode(value: &Scalar, bytes: &mut [Byte], stored_as: Option<AccessType>) {
    let (mut bits, mut undef) = (value.bits, value.undef);
    for byte in bytes {
        *byte = Byte { bits: bits as u8, undef: undef as u8, stored_as, tag: value.tag };
        (bits, undef) = (bits >> 8, undef >> 8);
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Live,
    Constant,
    /// It belongs to the C library, as `errno` does, and no function's attributes speak of it.
    Library,
    /// A stack slot before `llvm.lifetime.start` or after `llvm.lifetime.end`.
    Dormant,
    /// What it holds is not known, for this reason.
    Opaque(Rc<str>),
}

#[derive(Clone, Debug)]
pub struct Object {
    pub bytes: Vec<Byte>,
    pub state: State,
    /// What the program asked for. An access may not count on more, whatever the address happens to be.
    pub alignment: u64,
}

#[derive(Clone)]
pub struct Memory {
    pub objects: FxHashMap<ObjectId, Rc<Object>>,
    pub addresses: Addresses,
    /// The objects whose address the program has seen as an integer.
    exposed: Rc<BTreeSet<ObjectId>>,
    bytes_held: u64,
    /// Because their object was shared.
    pub bytes_copied: u64,
}

/// Bytes that lie within one object.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub object: ObjectId,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

impl Memory {
    pub fn new(addresses: Addresses) -> Self {
        Self { objects: FxHashMap::default(), addresses, exposed: Rc::default(), bytes_held: 0, bytes_copied: 0 }
    }

    pub fn insert(&mut self, id: ObjectId, size: u64, alignment: u64, fill: Byte) -> Outcome<&mut Object> {
        self.bytes_held += size;
        if self.bytes_held > MOST_BYTES {
            return too_much_memory();
        }
        self.objects.insert(id, Rc::new(Object { bytes: vec![fill; size as usize], state: State::Live, alignment }));
        Ok(self.object_mut(id))
    }

    pub fn allocate(&mut self, region: Region, size: u64, alignment: u64) -> Outcome<ObjectId> {
        let id = self.addresses.take(region, size, alignment)?;
        self.insert(id, size, alignment, Byte::UNDEF).map(|_| id)
    }

    pub fn release(&mut self, id: ObjectId) {
        self.bytes_held -= self.objects.remove(&id).map_or(0, |object| object.bytes.len() as u64);
        if self.exposed.contains(&id) {
            Rc::make_mut(&mut self.exposed).remove(&id);
        }
    }

    #[inline]
    pub fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        let object = self.objects.get_mut(&id).expect("the object is live");
        if Rc::strong_count(object) > 1 {
            self.bytes_copied += object.bytes.len() as u64;
        }
        Rc::make_mut(object)
    }

    pub fn expose(&mut self, pointer: &Scalar) {
        if let Tag::Pointer(id, _) = pointer.tag
            && !self.exposed.contains(&id)
            && self.objects.contains_key(&id)
        {
            Rc::make_mut(&mut self.exposed).insert(id);
        }
    }

    /// The object of a pointer. One that was made from an integer belongs to whatever lies at its address.
    #[inline]
    pub fn provenance(&self, pointer: &Scalar) -> Option<ObjectId> {
        match pointer.tag {
            Tag::Pointer(object, _) => Some(object),
            _ if pointer.bits < self.addresses.region_bytes.into() => None,
            _ => {
                // An address can also leak through memory, where nobody notes it.
                let below = ObjectId::at(pointer.bits - pointer.bits % u128::from(GRAIN))?;
                let mut objects = self.exposed.range(..=below).next_back().into_iter().chain(self.objects.keys());
                let holds = |id: &&ObjectId| {
                    pointer.bits.wrapping_sub(id.address().into()) <= self.objects[id].bytes.len() as u128
                };
                objects.find(holds).copied()
            }
        }
    }

    /// Where `inbounds` arithmetic may take a pointer. An object of unknown size gets the benefit of the doubt.
    #[inline]
    pub fn bounds(&self, pointer: &Scalar) -> RangeInclusive<u64> {
        let Some(id) = self.provenance(pointer) else { return if pointer.bits == 0 { 0..=0 } else { 1..=u64::MAX } };
        let object = self.objects.get(&id).filter(|object| !matches!(object.state, State::Opaque(_)));
        object.map_or(1..=u64::MAX, |object| id.address()..=id.address() + object.bytes.len() as u64)
    }

    /// Checks that an access is defined, apart from the lifetime of a stack slot.
    #[inline]
    pub fn find(&self, pointer: &Scalar, size: u64, alignment: u64, access: Access) -> Outcome<(Span, &Object)> {
        let address = pointer.defined("an access through")?;
        let Some(id) = self.provenance(pointer) else {
            return undefined(if address < 4096 {
                "an access through a null pointer"
            } else {
                "an access to no object"
            });
        };
        let Some(object) = self.objects.get(&id) else {
            return undefined(match self.addresses.region(id) {
                Region::Heap => "an access to freed memory",
                Region::Stack => "an access to a stack slot whose function has returned",
                Region::Static => "an access to a function's code",
            });
        };
        if let State::Opaque(reason) = &object.state {
            return unknown(&**reason);
        }
        let (start, length) = ((address as u64).wrapping_sub(id.address()), object.bytes.len() as u64);
        if start > length || size > length - start {
            let start = start as i64;
            return undefined(format!(
                "an access out of bounds: {size} bytes at offset {start} of an object of {length}"
            ));
        }
        // A program that has seen the address may have rounded it up.
        let is_known = alignment <= object.alignment || self.exposed.contains(&id);
        require(address as u64 & (alignment - 1) == 0 && is_known, "a misaligned access")?;
        require(access == Access::Read || !matches!(object.state, State::Constant), "a write to a constant")?;
        Ok((Span { object: id, start: start as usize, end: (start + size) as usize }, object))
    }

    #[inline]
    pub fn bytes_mut(&mut self, span: Span) -> &mut [Byte] {
        &mut self.object_mut(span.object).bytes[span.start..span.end]
    }
}
