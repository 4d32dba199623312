//! Modules as bytes: the candidates that a test sees, and the best one so far.

use super::Harness;
use crate::llvm::surgery::{Format, ModuleText, Standalone};
use crate::llvm::{Context, Module};
use anyhow::Result;
use xxhash_rust::xxh3::xxh3_128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub instructions: usize,
    pub bytes: usize,
}

#[derive(Clone)]
pub struct Candidate {
    pub bytes: Vec<u8>,
    pub hash: u128,
    pub size: Size,
}

/// The bytes of a module, without the `ModuleID` comment, which tells only where it was read from.
pub fn bytes_of(module: Module, format: Format) -> Vec<u8> {
    module.clear_text(ModuleText::Identifier);
    let mut bytes = module.write(format);
    match bytes[..] {
        // Tools take an empty file for a mistake.
        [] => bytes.push(b'\n'),
        [b'\n', _, ..] => _ = bytes.remove(0),
        _ => {}
    }
    bytes
}

impl Candidate {
    pub fn new(module: Module, format: Format) -> Self {
        let bytes = bytes_of(module, format);
        let size = Size { instructions: super::edit::all_insts(module).count(), bytes: bytes.len() };
        Self { hash: xxh3_128(&bytes), size, bytes }
    }

    pub fn from_bytes(bytes: &[u8], format: Format) -> Result<Self> {
        Ok(Self::new(*Context::new().parse(bytes, "")?, format))
    }

    /// Reads and verifies the bytes, as a test would.
    pub fn read<T>(&self, with: impl FnOnce(Module) -> T) -> Result<T> {
        Ok(with(*Context::new().parse(&self.bytes, "")?))
    }
}

/// A candidate that can be copied cheaply. Each copy has its own context, so no edit leaves anything behind.
pub struct Snapshot {
    pub candidate: Candidate,
    loaded: Standalone,
    /// Several times faster to read than text.
    bitcode: Vec<u8>,
}

impl Snapshot {
    /// Fails if the candidate does not parse.
    pub fn new(candidate: Candidate, format: Format, harness: Option<&dyn Harness>) -> Result<Self> {
        let loaded = Standalone::new(|context| context.parse(&candidate.bytes, ""))?;
        harness.inspect(|harness| harness.strip(loaded.module()));
        Ok(Self { bitcode: loaded.module().write(Format { bitcode: true, ..format }), candidate, loaded })
    }

    /// Not to be edited.
    pub fn module(&self) -> Module {
        self.loaded.module()
    }

    pub fn copy<T>(&self, with: impl FnOnce(Module) -> T) -> T {
        match Context::new().reload(&self.bitcode) {
            Ok(module) => with(*module),
            // LLVM cannot read back the bitcode of some valid modules.
            Err(_) => self.candidate.read(with).expect("the candidate parsed before"),
        }
    }
}
