//! Subprograms, source locations, and the debug values that name an instruction.

use super::prelude::*;
use llvm_sys::debuginfo::*;

impl Module {
    pub fn strip_debug_info(self) {
        unsafe { LLVMStripModuleDebugInfo(self.0) };
    }

    /// Replaces all debug info by a made-up line for each instruction of some functions, which follows it through passes.
    pub fn set_synthetic_lines(self, functions: &[(Function, Vec<(Inst, u32)>)]) {
        self.strip_debug_info();
        let (name, none) = (c"lines".as_ptr(), std::ptr::null_mut());
        let (language, kind) = (
            LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageC,
            LLVMDWARFEmissionKind::LLVMDWARFEmissionKindLineTablesOnly,
        );
        unsafe {
            let builder = LLVMCreateDIBuilder(self.0);
            let file = LLVMDIBuilderCreateFile(builder, name, 5, name, 0);
            #[rustfmt::skip]
            LLVMDIBuilderCreateCompileUnit(builder, language, file, name, 0, 1, name, 0, 0, name, 0, kind, 0, 0, 0, name, 0, name, 0);
            let ty = LLVMDIBuilderCreateSubroutineType(builder, file, std::ptr::null_mut(), 0, 0);
            for (function, lines) in functions {
                let first = lines.first().map_or(0, |(_, line)| *line);
                let scope =
                    LLVMDIBuilderCreateFunction(builder, file, name, 5, name, 0, file, first, ty, 1, 1, first, 0, 1);
                LLVMSetSubprogram(function.raw(), scope);
                for &(inst, line) in lines {
                    let location = LLVMDIBuilderCreateDebugLocation(self.context(), line, 0, scope, none);
                    LLVMInstructionSetDebugLoc(inst.raw(), location);
                }
            }
            LLVMDIBuilderFinalize(builder);
            LLVMDisposeDIBuilder(builder);
        }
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
