//! Optional parts of globals and instructions.

use super::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Part {
    /// The body of a function or the initializer of a variable.
    Definition = WhittlePartDefinition,
    /// Only where linkage and visibility do not imply it.
    DsoLocal = WhittlePartDsoLocal,
    DllStorage = WhittlePartDllStorage,
    ThreadLocal = WhittlePartThreadLocal,
    Partition = WhittlePartPartition,
    /// Of a global.
    Alignment = WhittlePartAlignment,
    Personality = WhittlePartPersonality,
    PrefixData = WhittlePartPrefixData,
    PrologueData = WhittlePartPrologueData,
    Collector = WhittlePartCollector,
    Volatile = WhittlePartVolatile,
    /// The ordering of a load or store.
    Atomic = WhittlePartAtomic,
    SyncScope = WhittlePartSyncScope,
    Location = WhittlePartLocation,
    DebugRecords = WhittlePartDebugRecords,
}

impl Value {
    pub fn has_part(self, part: Part) -> bool {
        unsafe { WhittleHasPart(self.raw(), part as u32) }
    }

    /// Does nothing if the part is absent.
    pub fn remove_part(self, part: Part) {
        if self.has_part(part) {
            unsafe { WhittleRemovePart(self.raw(), part as u32) }
        }
    }
}
