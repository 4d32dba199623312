//! What all values have: a type, a name, operands and uses.

use super::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(LLVMValueRef);

/// One operand slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub user: Value,
    pub index: usize,
}

impl Value {
    /// # Safety
    /// `raw` is a live value.
    pub(crate) unsafe fn from_raw(raw: LLVMValueRef) -> Self {
        Self(raw)
    }

    pub(super) fn raw(self) -> LLVMValueRef {
        self.0
    }

    /// Forgets the kind.
    pub fn value(self) -> Value {
        self
    }

    /// Tells live values apart. It differs from run to run, so no order may follow from it.
    pub fn id(self) -> u64 {
        self.0.addr() as u64
    }

    pub fn ty(self) -> Type {
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    pub fn name_bytes(self) -> Vec<u8> {
        unsafe { sized_bytes(|size| LLVMGetValueName2(self.0, size)) }.to_vec()
    }

    /// The name for display: invalid UTF-8 is replaced.
    pub fn name(self) -> String {
        String::from_utf8_lossy(unsafe { sized_bytes(|size| LLVMGetValueName2(self.0, size)) }).into_owned()
    }

    pub fn has_name(self) -> bool {
        !unsafe { sized_bytes(|size| LLVMGetValueName2(self.0, size)) }.is_empty()
    }

    /// LLVM adds a number to a name that is taken.
    pub fn set_name(self, name: impl AsRef<[u8]>) {
        let name = name.as_ref();
        assert!(name.is_empty() || !self.ty().is_void(), "a void value has no name");
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    /// Moves the name of `other` here.
    pub fn take_name(self, other: impl Into<Value>) {
        let other = other.into();
        if other != self {
            unsafe { WhittleTakeName(self.0, other.0) }
        }
    }

    /// Zero for a value that is no user.
    pub fn operand_count(self) -> usize {
        unsafe { non_null(LLVMIsAUser(self.0)).map_or(0, |user| LLVMGetNumOperands(user) as usize) }
    }

    pub fn operand(self, index: usize) -> Value {
        assert!(index < self.operand_count(), "no such operand");
        Value(unsafe { LLVMGetOperand(self.0, index as u32) })
    }

    /// Includes callees and branch targets. Switch case values are included before LLVM 22 only.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (0..self.operand_count()).map(move |index| Value(unsafe { LLVMGetOperand(self.0, index as u32) }))
    }

    /// Plain constants such as integers have no use list from LLVM 21 on.
    pub fn uses(self) -> impl Iterator<Item = Use> {
        unsafe { walk(LLVMGetFirstUse(self.0), LLVMGetNextUse) }
            .map(|raw| unsafe { Use { user: Value(LLVMGetUser(raw)), index: WhittleGetUseIndex(raw) as usize } })
    }

    /// One for each use.
    pub fn users(self) -> impl Iterator<Item = Value> {
        unsafe { walk(LLVMGetFirstUse(self.0), LLVMGetNextUse) }.map(|raw| Value(unsafe { LLVMGetUser(raw) }))
    }

    pub fn is_used(self) -> bool {
        !unsafe { LLVMGetFirstUse(self.0) }.is_null()
    }

    /// Replaces uses in debug records too.
    pub fn replace_uses_with(self, new: impl Into<Value>) {
        let new = new.into();
        assert_eq!(self.ty(), new.ty(), "a replacement has another type");
        if new != self {
            unsafe { LLVMReplaceAllUsesWith(self.0, new.0) }
        }
    }

    pub fn is_swift_error(self) -> bool {
        unsafe { WhittleIsSwiftError(self.raw()) }
    }

    pub fn is_used_by_metadata(self) -> bool {
        unsafe { WhittleIsUsedByMetadata(self.raw()) }
    }
}

/// The text of the IR. Each call numbers the whole module, so this is for messages.
impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(unsafe { take_message(LLVMPrintValueToString(self.0)) }.trim())
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{self}")
    }
}
