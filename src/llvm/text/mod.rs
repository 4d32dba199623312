//! What shows in the text of IR beside its data flow: names, the order of cases, constant data and debug info.

mod record;
mod templates;
pub mod tokens;

pub use record::{Record, RecordKind, RecordSubject};
pub use templates::Templates;

use super::prelude::*;
use llvm_sys::comdat::{LLVMGetComdatSelectionKind, LLVMGetOrInsertComdat, LLVMSetComdatSelectionKind};
use llvm_sys::debuginfo::LLVMStripModuleDebugInfo;
use rustc_hash::FxHashMap;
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
}

impl Function {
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

    /// A constant of this array type.
    pub fn array_of(self, elements: &[Constant]) -> Constant {
        let element = self.element().filter(|_| self.kind() == TypeKind::Array).expect("not an array");
        let fits = self.array_length() == elements.len() as u64 && elements.iter().all(|it| it.ty() == element);
        assert!(fits, "not the elements of this array");
        let mut raw: Vec<_> = elements.iter().map(|element| element.raw()).collect();
        unsafe { Constant::from_raw(LLVMConstArray2(element.0, raw.as_mut_ptr(), raw.len() as u64)) }
    }
}

impl Global {
    pub fn is_constant_variable(self) -> bool {
        self.is_variable() && unsafe { LLVMIsGlobalConstant(self.raw()) } != 0
    }

    /// The sections that the attributes of a variable name, as `#pragma clang section` writes them.
    pub fn implicit_sections(self) -> Vec<Vec<u8>> {
        let names = collect_bytes(|sink| unsafe { WhittleListImplicitSections(self.raw(), sink) }).1;
        names.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(Vec::from).collect()
    }

    /// Whether LLVM knows a function of this name from the C and C++ libraries.
    pub fn has_library_name(self) -> bool {
        unsafe { WhittleIsLibraryName(self.raw()) }
    }

    /// Whether it is in a comdat of its own name.
    pub fn names_its_comdat(self) -> bool {
        self.comdat().is_some_and(|comdat| Some(comdat) == self.module().comdat_named(&self.name_bytes()))
    }
}

impl Module {
    /// As `to_string`, but faster, and it loses no byte.
    pub fn text(self) -> String {
        let bytes = collect_bytes(|sink| unsafe { WhittlePrintModule(self.0, sink) }).1;
        String::from_utf8(bytes).unwrap_or_else(|error| tokens::escape_invalid(error.as_bytes()))
    }

    pub fn assembly(self) -> Vec<u8> {
        unsafe { sized_bytes(|size| LLVMGetModuleInlineAsm(self.0, size)) }.to_vec()
    }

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
