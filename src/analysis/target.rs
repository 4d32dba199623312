//! What a target's calls, linkers and back end are like.

use crate::llvm::backend::{ObjectFormat, Triple};
use crate::llvm::{Function, Module, Place};

#[derive(Clone, Copy)]
pub struct Target(Triple);

impl Target {
    pub fn of(module: Module) -> Self {
        Self(module.parsed_triple())
    }

    /// Whether LLVM's name for the architecture starts with one of these.
    pub fn is(self, architectures: &[&str]) -> bool {
        architectures.iter().any(|start| self.0.architecture.starts_with(start))
    }

    pub fn format(self) -> ObjectFormat {
        self.0.format
    }

    /// People bound the stack of such a program from its call graph.
    pub fn is_bare_metal(self) -> bool {
        !self.0.has_operating_system && self.0.format == ObjectFormat::Elf
    }

    /// The back ends of ordinary processors. They take any number of arguments and results, and any function alone.
    pub fn is_general_purpose(self) -> bool {
        #[rustfmt::skip]
        const KNOWN: [&str; 14] = [
            "x86_64", "i386", "arm", "thumb", "aarch64", "riscv", "wasm", "powerpc", "mips", "s390x", "avr", "msp430",
            "loongarch", "sparc",
        ];
        self.is(&KNOWN)
    }

    pub fn can_compile_trials(self) -> bool {
        self.is_general_purpose() && self.0.has_back_end && self.0.format != ObjectFormat::Other
    }

    /// WebAssembly's own exceptions use funclets.
    pub fn drops_landing_pads(self) -> bool {
        self.0.format == ObjectFormat::Wasm
    }

    pub fn lacks_indirect_calls(self) -> bool {
        self.is(&["spir", "nvptx", "amdgcn", "r600", "dxil"])
    }

    /// A call enters an untyped assembly label in the caller's instruction set, but its address says Arm and not Thumb.
    pub fn has_two_instruction_sets(self) -> bool {
        self.is(&["arm", "thumb", "mips"])
    }

    /// Whether the linker keeps or drops a section at a time, and has comdat groups and aliases within one.
    pub fn links_by_section(self) -> bool {
        matches!(self.0.format, ObjectFormat::Elf | ObjectFormat::Coff)
    }
}

/// Whether the back end outlines repeats by itself. It does so at `-Oz`, and on 32-bit Arm only for microcontrollers.
pub fn has_machine_outliner(module: Module) -> bool {
    let (target, triple) = (Target::of(module), module.triple());
    let architecture = triple.split('-').next().unwrap_or_default();
    let is_microcontroller = architecture.ends_with('m') && architecture != "arm" || architecture.contains("m.");
    (target.is(&["aarch64", "riscv"]) || target.is(&["arm", "thumb"]) && is_microcontroller)
        && module.definitions().any(|function| function.attributes().has(Place::Function, "minsize"))
}

/// The bytes of each function's unwind entry that do not reach the program. On 32-bit Arm, linkers keep one entry of
/// `.ARM.exidx` for a whole row of functions that cannot be unwound.
pub fn unwind_bytes_spared(module: Module) -> f32 {
    const ENTRY_BYTES: f32 = 8.0;
    let target = Target::of(module);
    let cannot_unwind = |function: Function| {
        let has = |name| function.attributes().has(Place::Function, name);
        has("nounwind") && !has("uwtable") && function.personality().is_none()
    };
    let has_one_entry =
        target.is(&["arm", "thumb"]) && target.format() == ObjectFormat::Elf && module.definitions().all(cannot_unwind);
    if has_one_entry { ENTRY_BYTES } else { 0.0 }
}
