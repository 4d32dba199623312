//! What the host's back end is set to do, trial runs of it, and snapshots that take an edit back.

use super::prelude::*;
use std::ffi::c_void;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectFormat {
    Elf,
    Coff,
    MachO,
    Wasm,
    Other,
}

/// A module's target. One that names none is for the machine that LLVM's tools compile for.
#[derive(Clone, Copy)]
pub struct Triple {
    /// LLVM's own name for it, such as `i386`, `thumb` or `powerpc64le`.
    pub architecture: &'static str,
    pub format: ObjectFormat,
    pub has_operating_system: bool,
    /// Whether this process can write an object file for it.
    pub has_back_end: bool,
}

/// Which globals get a section of their own, so that a linker can drop each alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sections {
    pub functions: bool,
    pub data: bool,
}

impl Module {
    #[allow(non_upper_case_globals)]
    pub fn parsed_triple(self) -> Triple {
        let raw = unsafe { WhittleGetTriple(self.0) };
        let format = match raw.Format {
            WhittleFormatElf => ObjectFormat::Elf,
            WhittleFormatCoff => ObjectFormat::Coff,
            WhittleFormatMachO => ObjectFormat::MachO,
            WhittleFormatWasm => ObjectFormat::Wasm,
            other => {
                assert_eq!(other, WhittleFormatOther);
                ObjectFormat::Other
            }
        };
        let architecture = std::str::from_utf8(unsafe { raw.Architecture.bytes() }).unwrap_or_default();
        Triple { architecture, format, has_operating_system: raw.HasOperatingSystem, has_back_end: raw.HasBackEnd }
    }
}

impl Host {
    pub fn sections(self) -> Sections {
        let raw = unsafe { WhittleGetHostSections(self.0) };
        Sections { functions: raw.Functions, data: raw.Data }
    }

    /// Whether it was given `-mno-outline`.
    pub fn forbids_outlining(self) -> bool {
        unsafe { WhittleIsOutliningOff() }
    }
}

impl Function {
    /// Whether the back end will give its frame a canary.
    pub fn needs_canary(self) -> bool {
        unsafe { WhittleNeedsStackProtector(self.raw()) }
    }
}

/// One thing that a function's machine code has. The callee of an indirect call has an empty name.
pub enum Fact {
    FrameBytes(u64),
    Division,
    Call(String),
    Jump(String),
    /// A call or jump that the back end added.
    LibraryCall(String),
}

pub struct Compiled {
    pub object: Vec<u8>,
    /// By the name of the function.
    pub facts: Vec<(String, Fact)>,
}

/// Copies of functions, to be compiled apart from their module.
pub struct Trial(*mut WhittleTrial);

impl Trial {
    pub fn new(module: Module) -> Self {
        Self(unsafe { WhittleCreateTrial(module.0) })
    }

    /// Copies a definition as it is now, with no debug info.
    pub fn add(&mut self, function: Function, name: &str) {
        assert!(!function.is_declaration(), "a declaration has no code");
        unsafe { WhittleAddToTrial(self.0, function.raw(), name.into()) }
    }

    pub fn remove(&mut self, name: &str) {
        unsafe { WhittleRemoveFromTrial(self.0, name.into()) }
    }

    /// `None` if the back end reports an error. Prints nothing, and changes nothing in the host.
    pub fn compile(self, host: Host) -> Option<Compiled> {
        #[allow(non_upper_case_globals)]
        unsafe extern "C" fn read(facts: *mut c_void, raw: WhittleFact) {
            let string = |text: WhittleText| String::from_utf8_lossy(unsafe { text.bytes() }).into_owned();
            let fact = match raw.Kind {
                WhittleFactFrameBytes => Fact::FrameBytes(raw.Bytes),
                WhittleFactDivision => Fact::Division,
                WhittleFactCall => Fact::Call(string(raw.Callee)),
                WhittleFactJump => Fact::Jump(string(raw.Callee)),
                WhittleFactLibraryCall => Fact::LibraryCall(string(raw.Callee)),
                _ => return,
            };
            unsafe { (*facts.cast::<Vec<(String, Fact)>>()).push((string(raw.Function), fact)) };
        }
        let mut facts = Vec::new();
        let reader = (&raw mut facts).cast();
        let (is_compiled, object) =
            collect_bytes(|sink| unsafe { WhittleCompileTrial(self.0, host.0, sink, reader, Some(read)) });
        is_compiled.then_some(Compiled { object, facts })
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        unsafe { WhittleDisposeTrial(self.0) }
    }
}

/// A function's body as it was. It counts as a use of no global, so none that it names may be erased unreplaced.
pub struct Snapshot(*mut WhittleSnapshot);

impl Snapshot {
    pub fn of(function: Function) -> Self {
        assert!(!function.is_declaration(), "a declaration has no code");
        Self(unsafe { WhittleTakeSnapshot(function.raw()) })
    }

    /// Ends the life of all the function's present blocks and instructions.
    pub fn restore(self) {
        unsafe { WhittleRestoreSnapshot(self.0) }
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        unsafe { WhittleDisposeSnapshot(self.0) }
    }
}
