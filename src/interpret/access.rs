//! Reading and writing memory, with every check.

use super::memory::{Access, Byte, Memory, ObjectId, Span, State, decode, encode};
use super::promises::Promises;
use super::scalar::{Scalar, Tag};
use super::stop::{Outcome, require, undefined};
use rustc_hash::FxHashMap;

/// For each object that was used, the bytes that were read.
pub type Reads = FxHashMap<ObjectId, Vec<bool>>;

pub struct CheckedMemory {
    pub raw: Memory,
    pub promises: Promises,
    pub reads: Option<Reads>,
}

impl CheckedMemory {
    /// `None` for a stack slot outside its lifetime, which LLVM may read ahead of time.
    #[inline]
    pub fn load(&mut self, pointer: &Scalar, size: u64, alignment: u64) -> Outcome<Option<&[Byte]>> {
        let (span, object) = self.raw.find(pointer, size, alignment, Access::Read)?;
        match object.state {
            State::Dormant => return Ok(None),
            State::Live => self.promises.check_access(pointer, span, Access::Read)?,
            _ => {}
        }
        if let Some(reads) = &mut self.reads {
            reads.entry(span.object).or_insert_with(|| vec![false; object.bytes.len()])[span.start..span.end]
                .fill(true);
        }
        Ok(Some(&object.bytes[span.start..span.end]))
    }

    #[inline]
    pub fn writable(&mut self, pointer: &Scalar, size: u64, alignment: u64) -> Outcome<Span> {
        let (span, object) = self.raw.find(pointer, size, alignment, Access::Write)?;
        require(!matches!(object.state, State::Dormant), "a write to a stack slot outside its lifetime")?;
        if matches!(object.state, State::Live) {
            self.promises.check_access(pointer, span, Access::Write)?;
        }
        Ok(span)
    }

    /// A copy has no type, so it may be read as any.
    pub fn read(&mut self, pointer: &Scalar, size: u64) -> Outcome<Vec<Byte>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        Ok(match self.load(pointer, size, 1)? {
            Some(bytes) => bytes.iter().map(|&byte| Byte { stored_as: None, ..byte }).collect(),
            None => vec![Byte { tag: Tag::Poison(None), ..Byte::default() }; size as usize],
        })
    }

    pub fn write(&mut self, pointer: &Scalar, bytes: &[Byte]) -> Outcome<()> {
        if !bytes.is_empty() {
            let span = self.writable(pointer, bytes.len() as u64, 1)?;
            self.raw.bytes_mut(span).copy_from_slice(bytes);
        }
        Ok(())
    }

    pub fn fill(&mut self, pointer: &Scalar, value: &Scalar, size: u64) -> Outcome<()> {
        if size > 0 {
            let (span, mut byte) = (self.writable(pointer, size, 1)?, [Byte::default()]);
            encode(value, &mut byte, None);
            self.raw.bytes_mut(span).fill(byte[0]);
        }
        Ok(())
    }

    pub fn copy(&mut self, target: &Scalar, source: &Scalar, size: u64, may_overlap: bool) -> Outcome<()> {
        let (bytes, distance) = (self.read(source, size)?, target.bits.abs_diff(source.bits));
        self.write(target, &bytes)?;
        require(may_overlap || distance == 0 || distance >= size.into(), "a memcpy between bytes that overlap")
    }

    pub fn read_scalar(&mut self, pointer: &Scalar, width: u32, alignment: u64) -> Outcome<Scalar> {
        let bytes = self.load(pointer, width.div_ceil(8).into(), alignment)?;
        Ok(bytes.map_or(Scalar::POISON, |bytes| decode(bytes, width)))
    }

    pub fn write_scalar(&mut self, pointer: &Scalar, value: &Scalar, width: u32, alignment: u64) -> Outcome<()> {
        let span = self.writable(pointer, width.div_ceil(8).into(), alignment)?;
        encode(value, self.raw.bytes_mut(span), None);
        Ok(())
    }

    /// A byte on whose value a library function depends.
    pub fn read_byte(&mut self, pointer: &Scalar, offset: u64) -> Outcome<u8> {
        match self.load(&pointer.offset(offset), 1, 1)? {
            Some(byte) => Ok(decode(byte, 8).defined("a library call that reads")? as u8),
            None => undefined("a library call that reads a stack slot outside its lifetime"),
        }
    }

    /// The bytes before the first that `ends` the text, and at most `limit`.
    pub fn read_until(&mut self, pointer: &Scalar, limit: u64, ends: impl Fn(u8) -> bool) -> Outcome<Vec<u8>> {
        let bytes = (0..limit).map(|offset| self.read_byte(pointer, offset));
        bytes.take_while(|byte| !byte.as_ref().is_ok_and(|&byte| ends(byte))).collect()
    }

    pub fn read_string(&mut self, pointer: &Scalar) -> Outcome<Vec<u8>> {
        self.read_until(pointer, u64::MAX, |byte| byte == 0)
    }

    /// Adds the terminating zero.
    pub fn write_string(&mut self, pointer: &Scalar, text: &[u8]) -> Outcome<()> {
        self.write(pointer, &Vec::from_iter(text.iter().chain(&[0]).copied().map(Byte::new)))
    }
}
