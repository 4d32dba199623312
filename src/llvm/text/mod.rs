//! What shows in the text of IR beside its data flow: names, the order of cases, constant data and debug info.

mod fatal;
mod record;

pub use fatal::exit_on_fatal_error;
pub use record::{Record, RecordKind, RecordSubject};

use super::prelude::*;
use llvm_sys::comdat::{LLVMGetComdatSelectionKind, LLVMGetOrInsertComdat, LLVMSetComdatSelectionKind};
use llvm_sys::debuginfo::LLVMStripModuleDebugInfo;
use std::ffi::{CStr, CString};

bitflags::bitflags! {
    /// What ties a call to its place, apart from its effects.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct CallTraits: u32 {
        const RETURNS_TWICE = WhittleCallReturnsTwice;
        const CONVERGENT = WhittleCallConvergent;
        const HAS_BUNDLES = WhittleCallHasBundles;
    }
}

impl Call {
    pub fn traits(self) -> CallTraits {
        CallTraits::from_bits_retain(unsafe { WhittleGetCallTraits(self.raw()) })
    }

    pub fn clear_attributes(self) {
        unsafe { WhittleClearAttributes(self.raw()) }
    }
}

impl Function {
    pub fn clear_attributes(self) {
        unsafe { WhittleClearAttributes(self.raw()) }
    }

    /// Runs `work` with local names enabled, even if the context discards them.
    pub fn with_names<T>(self, work: impl FnOnce() -> T) -> T {
        let context = self.ty().context();
        let discards = unsafe { LLVMContextShouldDiscardValueNames(context) };
        unsafe { LLVMContextSetDiscardValueNames(context, 0) };
        let result = work();
        unsafe { LLVMContextSetDiscardValueNames(context, discards) };
        result
    }
}

impl Inst {
    /// Case `i` of a switch becomes what case `order[i]` was, with its branch weight.
    pub fn permute_cases(self, order: &[u32]) {
        let mut sorted = order.to_vec();
        sorted.sort_unstable();
        assert!(sorted.into_iter().eq(0..self.cases().len() as u32), "not a permutation of the cases");
        unsafe { WhittlePermuteCases(self.raw(), order.as_ptr()) }
    }
}

impl Builder {
    /// `getelementptr i8`.
    pub fn byte_offset(&self, address: Value, bytes: Value) -> Value {
        assert!(address.ty().kind() == TypeKind::Pointer && bytes.ty().kind() == TypeKind::Integer, "not an offset");
        let byte = bytes.ty().with_int_width(8);
        unsafe { Value::from_raw(LLVMBuildGEP2(self.0, byte.0, address.raw(), &mut bytes.raw(), 1, UNNAMED)) }
    }
}

impl Value {
    /// The first bytes of a number, of a plain array or vector, or of a metadata string. Empty for other values.
    pub fn data(self, limit: usize) -> Vec<u8> {
        if unsafe { LLVMIsAMDString(self.raw()) }.is_null() {
            return collect_bytes(|sink| unsafe { WhittleGetConstantData(self.raw(), limit, sink) }).1;
        }
        let mut size = 0;
        let text = unsafe { LLVMGetMDString(self.raw(), &mut size) };
        unsafe { borrow_bytes(text, limit.min(size as usize)) }.to_vec()
    }

    /// The constants, strings and nodes in a metadata node. Empty for other values.
    pub fn metadata_fields(self) -> Vec<Value> {
        let Some(node) = non_null(unsafe { LLVMIsAMDNode(self.raw()) }) else { return Vec::new() };
        let fields = unsafe { filled(LLVMGetMDNodeNumOperands(node), |out| LLVMGetMDNodeOperands(node, out)) };
        fields.into_iter().filter_map(non_null).map(|field| unsafe { Value::from_raw(field) }).collect()
    }
}

impl Type {
    /// The name of a struct type that has one.
    pub fn struct_name(&self) -> Option<&[u8]> {
        let is_named = self.kind() == TypeKind::Struct && unsafe { LLVMIsLiteralStruct(self.0) } == 0;
        let name = non_null(is_named.then(|| unsafe { LLVMGetStructName(self.0) })?.cast_mut())?;
        Some(unsafe { CStr::from_ptr(name) }.to_bytes())
    }
}

impl Module {
    /// The node as an operand would hold it.
    pub fn metadata_value(self, node: Metadata) -> Value {
        unsafe { Value::from_raw(LLVMMetadataAsValue(self.context(), node.0)) }
    }

    pub fn strip_debug_info(self) {
        unsafe { LLVMStripModuleDebugInfo(self.0) };
    }

    fn comdat_named(self, name: &[u8]) -> Option<Comdat> {
        CString::new(name).ok().map(|name| Comdat(unsafe { LLVMGetOrInsertComdat(self.0, name.as_ptr()) }))
    }

    /// Renames globals all at once, so that they may trade names. A comdat follows the global that it is named after.
    pub fn rename_globals(self, renames: &[(Global, Vec<u8>)]) {
        let mut moves = rustc_hash::FxHashMap::default();
        for (global, name) in renames {
            let own = global.comdat().filter(|&comdat| Some(comdat) == self.comdat_named(&global.name_bytes()));
            if let Some((old, new)) = own.and_then(|old| Some((old, self.comdat_named(name)?))) {
                moves.insert(old, (new, unsafe { LLVMGetComdatSelectionKind(old.0) }));
            }
            global.set_name("");
        }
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
