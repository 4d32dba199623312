//! What a target's calls, linkers and back end are like.

use crate::llvm::Module;
use crate::llvm::backend::{ObjectFormat, Triple};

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

    /// Whether the back end may outline repeats by itself, in code that is optimized for size.
    pub fn has_machine_outliner(self) -> bool {
        self.is(&["aarch64", "arm", "thumb", "riscv"])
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
