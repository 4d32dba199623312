//! Comdats: groups of globals that a linker keeps or drops together.

use super::prelude::*;
use llvm_sys::comdat::LLVMComdatSelectionKind::LLVMNoDuplicatesComdatSelectionKind;
use llvm_sys::comdat::{LLVMGetComdatSelectionKind, LLVMGetOrInsertComdat, LLVMSetComdatSelectionKind};
use rustc_hash::FxHashMap;
use std::ffi::CString;

impl Global {
    /// Whether the linker keeps or drops other globals along with it.
    pub fn shares_comdat(self) -> bool {
        self.comdat().is_some_and(|comdat| unsafe { WhittleCountComdatMembers(comdat.0) } > 1)
    }

    /// Puts it in a comdat of its own name. The linker merges that with others of the name, unless it is local.
    pub fn set_own_comdat(self) {
        let name = CString::new(self.name_bytes()).expect("a symbol's name has no null byte");
        let comdat = unsafe { LLVMGetOrInsertComdat(self.module().0, name.as_ptr()) };
        if self.linkage().is_local() {
            unsafe { LLVMSetComdatSelectionKind(comdat, LLVMNoDuplicatesComdatSelectionKind) };
        }
        self.set_comdat(Some(Comdat(comdat)));
    }

    /// Whether it is in a comdat of its own name.
    pub fn names_its_comdat(self) -> bool {
        self.comdat().is_some_and(|comdat| Some(comdat) == self.module().comdat_named(&self.name_bytes()))
    }
}

impl Module {
    fn comdat_named(self, name: &[u8]) -> Option<Comdat> {
        CString::new(name).ok().map(|name| Comdat(unsafe { LLVMGetOrInsertComdat(self.0, name.as_ptr()) }))
    }

    /// Renames globals all at once, so that they may trade names. A comdat follows the global that it is named after,
    /// unless that would join it with another.
    pub fn rename_globals(self, renames: &[(Global, Vec<u8>)]) {
        let leaders = renames.iter().filter(|(global, _)| global.names_its_comdat());
        let mut moves: FxHashMap<_, _> = leaders
            .filter_map(|(global, name)| {
                let old = global.comdat()?;
                Some((old, (self.comdat_named(name)?, unsafe { LLVMGetComdatSelectionKind(old.0) })))
            })
            .collect();
        let mut staying: Vec<_> =
            self.globals().filter_map(Global::comdat).filter(|it| !moves.contains_key(it)).collect();
        let sources: FxHashMap<Comdat, Comdat> = moves.iter().map(|(&old, &(new, _))| (new, old)).collect();
        while let Some(comdat) = staying.pop() {
            staying.extend(sources.get(&comdat).filter(|blocked| moves.remove(blocked).is_some()));
        }
        renames.iter().for_each(|(global, _)| global.set_name(""));
        for (global, name) in renames {
            global.set_name(name);
        }
        for global in self.globals() {
            if let Some(&(comdat, kind)) = global.comdat().and_then(|old| moves.get(&old)) {
                unsafe { LLVMSetComdatSelectionKind(comdat.0, kind) };
                global.set_comdat(Some(comdat));
            }
        }
    }
}
