//! Subprograms, source locations, and the debug values that name an instruction.

use super::prelude::*;
use llvm_sys::debuginfo::{LLVMDIFileGetDirectory, LLVMDIScopeGetFile, LLVMGetSubprogram, LLVMStripModuleDebugInfo};

impl Module {
    pub fn strip_debug_info(self) {
        unsafe { LLVMStripModuleDebugInfo(self.0) };
    }
}

impl Function {
    pub fn has_subprogram(self) -> bool {
        !unsafe { LLVMGetSubprogram(self.raw()) }.is_null()
    }

    /// The folder in which its compile unit was compiled.
    pub fn compilation_directory(self) -> Option<Vec<u8>> {
        let subprogram = Metadata(non_null(unsafe { LLVMGetSubprogram(self.raw()) })?);
        let unit = subprogram.fields().into_iter().flatten().find(|field| field.class() == "DICompileUnit")?;
        let (file, mut size) = (non_null(unsafe { LLVMDIScopeGetFile(unit.0) })?, 0);
        let text = unsafe { LLVMDIFileGetDirectory(file, &mut size) };
        Some(unsafe { borrow_bytes(text, size as usize) }.to_vec())
    }

    /// Gives it a subprogram with the name of `other`'s and `suffix`. False if that has no debug info.
    pub fn add_subprogram_like(self, other: Function, suffix: &str) -> bool {
        unsafe { WhittleAddSubprogram(self.raw(), other.raw(), suffix.into()) }
    }

    /// Gives each instruction that has no source line that of a neighbour.
    pub fn fill_locations(self) {
        unsafe { WhittleFillLocations(self.raw()) }
    }
}

impl Inst {
    /// Gives it the line and the inlined frames of `original`, in its own function. False if that has no line.
    pub fn locate_like(self, original: Inst) -> bool {
        let _placed = self.block();
        unsafe { WhittleLocateLike(self.raw(), original.raw()) }
    }

    /// Gives it the function's first line if it has no location, as the verifier demands of a call.
    pub fn ensure_location(self) {
        let _placed = self.block();
        unsafe { WhittleEnsureLocation(self.raw()) }
    }

    /// The path and line that it came from; for inlined code, those of the outermost call.
    pub fn source_line(self) -> Option<(String, u32)> {
        let (line, path) = collect_bytes(|sink| unsafe { WhittleGetSourceLine(self.raw(), sink) });
        (line != 0).then(|| (String::from_utf8_lossy(&path).into_owned(), line))
    }

    /// Moves the debug records that stand before it to `place`, with their values made unknown.
    pub fn retire_debug_records(self, place: Inst) {
        assert!(self != place && place.as_phi().is_none(), "no place for debug records");
        unsafe { WhittleRetireDebugRecords(self.raw(), place.raw()) }
    }

    /// Restates the debug values that name this in terms of its operands, and drops those that cannot be.
    pub fn salvage_debug_values(self) {
        unsafe { WhittleSalvageDebugValues(self.raw()) }
    }

    pub fn drop_debug_values(self) {
        unsafe { WhittleDropDebugValues(self.raw()) }
    }
}

impl Value {
    /// The source variable that holds it, if debug info names one.
    pub fn source_name(self) -> Option<String> {
        Some(collect_text(|sink| unsafe { WhittleGetSourceName(self.raw(), sink) })).filter(|name| !name.is_empty())
    }
}
