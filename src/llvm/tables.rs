//! Tables of constants.

use super::prelude::*;

impl Module {
    /// Whether 32 bits reach from any symbol to any other.
    pub fn has_small_code_model(self) -> bool {
        unsafe { WhittleHasSmallCodeModel(self.0) }
    }

    /// A local constant array, whose address means nothing. `entries` may name it.
    pub fn add_table(self, element: Type, length: usize, entries: impl FnOnce(Global) -> Vec<Constant>) -> Global {
        let table = self.add_variable("", element.array(length).poison());
        table.make_constant();
        // Unless it is told one, the back end gives a large array a large alignment.
        table.set_variable_alignment(self.layout().alignment(element) as u32);
        table.set_initializer(table.value_type().array_of(&entries(table)));
        table.set_linkage(Linkage::Internal);
        table.set_unnamed_address(UnnamedAddress::Global);
        table
    }
}

impl Global {
    pub fn is_thread_local(self) -> bool {
        self.is_variable() && unsafe { LLVMIsThreadLocal(self.raw()) } != 0
    }

    pub fn is_externally_initialized(self) -> bool {
        self.is_variable() && unsafe { LLVMIsExternallyInitialized(self.raw()) } != 0
    }

    /// Ends the life of the constant expressions on it that nothing uses.
    pub fn drop_dead_users(self) {
        unsafe { WhittleRemoveDeadConstantUsers(self.raw()) }
    }
}

impl Constant {
    /// The bytes from `origin` to this pointer, as an integer of type `ty`.
    pub fn distance_from(self, origin: Global, ty: Type) -> Constant {
        assert!(self.ty() == origin.ty() && ty.int_width().is_some(), "not a distance");
        let wide = ty.with_int_width(8 * origin.module().pointer_bytes());
        unsafe {
            let [to, from] = [self.raw(), origin.raw()].map(|pointer| LLVMConstPtrToInt(pointer, wide.0));
            Constant::from_raw(LLVMConstTruncOrBitCast(LLVMConstSub(to, from), ty.0))
        }
    }
}

impl Builder {
    /// `getelementptr` over elements of that many bytes.
    pub fn element_address(&self, address: Value, index: Value, stride: u64) -> Value {
        assert!(address.ty().kind() == TypeKind::Pointer && index.ty().kind() == TypeKind::Integer, "not an index");
        let element = index.ty().with_int_width(8).array(stride as usize);
        unsafe { Value::from_raw(LLVMBuildGEP2(self.0, element.0, address.raw(), &mut index.raw(), 1, UNNAMED)) }
    }
}

impl Host {
    /// Whether the target lets `function` look `entry` up in a table.
    pub fn may_tabulate(self, function: Function, entry: Constant) -> bool {
        unsafe { WhittleMayTabulate(self.0, function.raw(), entry.raw()) }
    }
}
