//! Optional parts of globals and instructions, and the values that can stand in for others.

use crate::llvm::prelude::*;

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

    pub fn is_swift_error(self) -> bool {
        unsafe { WhittleIsSwiftError(self.raw()) }
    }

    pub fn is_used_by_metadata(self) -> bool {
        unsafe { WhittleIsUsedByMetadata(self.raw()) }
    }
}

impl Constant {
    pub fn is_nan(self) -> bool {
        let scalar = self.splat_value().unwrap_or(self);
        scalar.as_float_bits().is_some() && unsafe { LLVMConstRealGetDouble(scalar.raw(), &mut 0) }.is_nan()
    }
}

impl Type {
    /// Whether `zero` is a valid constant of this type.
    pub fn has_zero(self) -> bool {
        use TypeKind::*;
        let mut pending = vec![self];
        while let Some(ty) = pending.pop() {
            match ty.kind() {
                Integer | Float | Pointer => {}
                Array | Vector | ScalableVector => pending.extend(ty.element()),
                Struct => pending.extend(ty.fields()),
                TargetExtension if unsafe { WhittleTargetTypeHasZero(ty.0) } => {}
                _ => return false,
            }
        }
        true
    }
}
