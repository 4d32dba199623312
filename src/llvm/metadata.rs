//! Metadata attachments.

use super::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metadata(pub(super) LLVMMetadataRef);

/// Numbered by the context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct MetadataKind(pub(super) u32);

impl Metadata {
    /// Tells nodes apart within one context. It differs from run to run.
    pub fn id(self) -> u64 {
        self.0.addr() as u64
    }
}

impl Module {
    pub fn metadata_kind(self, name: &str) -> MetadataKind {
        MetadataKind(unsafe { LLVMGetMDKindIDInContext(self.context(), name.as_ptr().cast(), name.len() as u32) })
    }

    pub fn metadata_kind_name(self, kind: MetadataKind) -> String {
        collect_text(|sink| unsafe { WhittleGetMetadataKindName(self.context(), kind.0, sink) })
    }
}

impl Inst {
    pub fn has_metadata_of(self, kinds: &[MetadataKind]) -> bool {
        unsafe { WhittleHasMetadata(self.raw(), kinds.as_ptr().cast(), kinds.len()) }
    }

    /// For each successor of a terminator, if a profile or `__builtin_expect` gave them.
    pub fn branch_weights(self) -> Vec<u64> {
        const PROF: u32 = 2;
        let node = unsafe { LLVMGetMetadata(self.raw(), PROF) };
        if node.is_null() || !matches!(self.opcode(), Opcode::Br | Opcode::Switch) {
            return Vec::new();
        }
        let mut operands = vec![std::ptr::null_mut(); unsafe { LLVMGetMDNodeNumOperands(node) } as usize];
        unsafe { LLVMGetMDNodeOperands(node, operands.as_mut_ptr()) };
        let values = operands.into_iter().filter(|raw| !raw.is_null()).map(|raw| unsafe { Value::from_raw(raw) });
        values.filter_map(|value| Some(value.as_unsigned()? as u64)).collect()
    }
}

impl Value {
    fn takes_metadata(self) -> bool {
        self.as_inst().is_some() || self.as_global().is_some_and(Global::is_object)
    }

    /// What is attached to an instruction or global. An instruction's `!dbg` is left out.
    pub fn metadata(self) -> Vec<(MetadataKind, Metadata)> {
        let mut count = 0;
        let entries = match self.as_inst() {
            Some(_) if unsafe { LLVMHasMetadata(self.raw()) } == 0 => return Vec::new(),
            Some(_) => unsafe { LLVMInstructionGetAllMetadataOtherThanDebugLoc(self.raw(), &mut count) },
            None if self.takes_metadata() => unsafe { LLVMGlobalCopyAllMetadata(self.raw(), &mut count) },
            None => return Vec::new(),
        };
        let read = |at| unsafe {
            let kind = MetadataKind(LLVMValueMetadataEntriesGetKind(entries, at));
            (kind, Metadata(LLVMValueMetadataEntriesGetMetadata(entries, at)))
        };
        // In spite of its name, the call for instructions includes the location.
        let is_location = |(kind, _): &(MetadataKind, Metadata)| kind.0 == 0 && self.as_inst().is_some();
        let attached = (0..count as u32).map(read).filter(|attachment| !is_location(attachment)).collect();
        unsafe { LLVMDisposeValueMetadataEntries(entries) };
        attached
    }

    /// `None` removes the attachment.
    pub fn set_metadata(self, kind: MetadataKind, node: Option<Metadata>) {
        assert!(self.takes_metadata(), "this value takes no metadata");
        unsafe { WhittleSetMetadata(self.raw(), kind.0, node.map_or(std::ptr::null_mut(), |node| node.0)) }
    }
}

impl Inst {
    /// Gives a terminator one weight for each successor.
    pub fn set_branch_weights(self, weights: &[u32]) {
        assert_eq!(weights.len(), self.successors().len(), "a weight for each successor");
        let (module, name) = (self.function().module(), "branch_weights");
        let number = |&weight: &u32| unsafe { LLVMValueAsMetadata(module.int_type(32).unsigned(weight.into()).raw()) };
        let name = unsafe { LLVMMDStringInContext2(self.ty().context(), name.as_ptr().cast(), name.len()) };
        let fields: Vec<_> =
            [name].into_iter().chain(weights.iter().map(number)).map(|it| Some(Metadata(it))).collect();
        self.set_metadata(module.metadata_kind("prof"), Some(module.metadata_tuple(&fields)));
    }
}
