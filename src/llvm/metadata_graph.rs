//! The graph of metadata nodes.

use super::prelude::*;

/// A list such as `!llvm.ident`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedMetadata(Module, LLVMNamedMDNodeRef);

impl Module {
    pub fn named_metadata(self) -> impl Iterator<Item = NamedMetadata> {
        unsafe { walk(LLVMGetFirstNamedMetadata(self.0), LLVMGetNextNamedMetadata) }
            .map(move |list| NamedMetadata(self, list))
    }

    /// Every node that a list, an attachment or a debug record reaches, breadth first.
    pub fn metadata_nodes(self) -> Vec<Metadata> {
        collect_pointers(|sink| unsafe { WhittleListNodes(self.0, sink) }).into_iter().map(Metadata).collect()
    }

    /// Every place of `elements` that is `None` holds `null`.
    pub fn metadata_tuple(self, elements: &[Option<Metadata>]) -> Metadata {
        let mut raw: Vec<_> = elements.iter().map(|element| Metadata::raw_or_null(*element)).collect();
        Metadata(unsafe { LLVMMDNodeInContext2(self.context(), raw.as_mut_ptr(), raw.len()) })
    }

    /// The node as an operand would hold it.
    pub fn metadata_value(self, node: Metadata) -> Value {
        unsafe { Value::from_raw(LLVMMetadataAsValue(self.context(), node.0)) }
    }
}

impl NamedMetadata {
    pub fn name(self) -> Vec<u8> {
        unsafe { sized_bytes(|size| LLVMGetNamedMetadataName(self.1, size)) }.to_vec()
    }

    pub fn nodes(self) -> Vec<Metadata> {
        // LLVM keeps the name with a terminating null.
        let name = unsafe { LLVMGetNamedMetadataName(self.1, &mut 0) };
        let count = unsafe { LLVMGetNamedMetadataNumOperands(self.0.0, name) };
        let values = unsafe { filled(count, |out| LLVMGetNamedMetadataOperands(self.0.0, name, out)) };
        values.into_iter().map(|value| Metadata(unsafe { LLVMValueAsMetadata(value) })).collect()
    }

    /// Keeps the nodes at the places that pass, and erases the list if none does.
    pub fn retain(self, keep: impl Fn(usize) -> bool) {
        let kept: Vec<_> =
            self.nodes().iter().enumerate().filter(|(at, _)| keep(*at)).map(|(_, node)| node.0).collect();
        unsafe { WhittleSetNamedMetadata(self.1, kept.as_ptr(), kept.len()) }
    }
}

impl Metadata {
    fn raw_or_null(metadata: Option<Metadata>) -> LLVMMetadataRef {
        metadata.map_or(std::ptr::null_mut(), |metadata| metadata.0)
    }

    /// LLVM's name for the class, such as `MDTuple` or `DISubprogram`.
    pub fn class(self) -> &'static str {
        std::str::from_utf8(unsafe { WhittleGetMetadataClass(self.0).bytes() }).unwrap_or_default()
    }

    pub fn is_string(self, text: &str) -> bool {
        unsafe { WhittleGetMetadataString(self.0).bytes() == text.as_bytes() }
    }

    /// Empty for a string or a value.
    pub fn fields(self) -> Vec<Option<Metadata>> {
        let operands = collect_pointers(|sink| unsafe { WhittleListNodeOperands(self.0, sink) });
        operands.into_iter().map(|raw| non_null(raw).map(Metadata)).collect()
    }

    /// Changes the node for all of its users.
    pub fn set_field(self, index: usize, new: Option<Metadata>) {
        assert!(index < self.fields().len(), "no such field");
        unsafe { WhittleSetNodeOperand(self.0, index as u32, Metadata::raw_or_null(new)) }
    }
}

impl Value {
    /// The constants, strings and nodes in a metadata node. Empty for other values.
    pub fn metadata_fields(self) -> Vec<Value> {
        let Some(node) = non_null(unsafe { LLVMIsAMDNode(self.raw()) }) else { return Vec::new() };
        let fields = unsafe { filled(LLVMGetMDNodeNumOperands(node), |out| LLVMGetMDNodeOperands(node, out)) };
        fields.into_iter().filter_map(non_null).map(|field| unsafe { Value::from_raw(field) }).collect()
    }
}
