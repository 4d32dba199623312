//! Making instructions. An operation on constants may fold, so most methods return a plain `Value`.

use super::prelude::*;
use llvm_sys::LLVMIntPredicate::*;
use llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;

pub struct Builder(pub(super) LLVMBuilderRef);

fn value(raw: LLVMValueRef) -> Value {
    unsafe { Value::from_raw(raw) }
}

fn inst(raw: LLVMValueRef) -> Inst {
    unsafe { Inst::from_raw(raw) }
}

fn check_arguments(ty: Type, arguments: &[Value]) {
    let parameters = ty.parameters();
    let count_fits = arguments.len() == parameters.len() || ty.is_variadic() && arguments.len() > parameters.len();
    let types_fit = parameters.iter().zip(arguments).all(|(parameter, argument)| *parameter == argument.ty());
    assert!(count_fits && types_fit, "the arguments do not fit {ty}");
}

impl Builder {
    /// Appends to `block`, with no debug location.
    pub fn at_end(block: Block) -> Self {
        let builder = Self(unsafe { LLVMCreateBuilderInContext(block.value().ty().context()) });
        unsafe { LLVMPositionBuilderAtEnd(builder.0, block.0) };
        builder
    }

    /// Inserts before `place`, with its debug location.
    pub fn before(place: Inst) -> Self {
        let builder = Self::at_end(place.block());
        unsafe { LLVMPositionBuilderBefore(builder.0, place.raw()) };
        builder.located_like(place)
    }

    pub fn located_like(self, other: Inst) -> Self {
        unsafe { LLVMSetCurrentDebugLocation2(self.0, LLVMInstructionGetDebugLoc(other.raw())) };
        self
    }

    pub fn block(&self) -> Block {
        Block(unsafe { LLVMGetInsertBlock(self.0) })
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        assert!(opcode.is_binary() && left.ty() == right.ty(), "not a binary operation");
        value(unsafe { LLVMBuildBinOp(self.0, opcode.raw(), left.raw(), right.raw(), UNNAMED) })
    }

    /// Gives `source` back if it has the type already.
    pub fn cast(&self, opcode: Opcode, source: Value, ty: Type) -> Value {
        assert!(opcode.is_cast(), "not a cast");
        value(unsafe { LLVMBuildCast(self.0, opcode.raw(), source.raw(), ty.0, UNNAMED) })
    }

    pub fn icmp(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        assert_eq!(left.ty(), right.ty(), "comparing two types");
        let known = [
            LLVMIntEQ, LLVMIntNE, LLVMIntUGT, LLVMIntUGE, LLVMIntULT, LLVMIntULE, LLVMIntSGT, LLVMIntSGE, LLVMIntSLT,
            LLVMIntSLE,
        ];
        let raw = known.into_iter().find(|&raw| raw as u32 == predicate.number()).expect("not an integer predicate");
        value(unsafe { LLVMBuildICmp(self.0, raw, left.raw(), right.raw(), UNNAMED) })
    }

    pub fn select(&self, condition: Value, yes: Value, no: Value) -> Value {
        assert!(condition.ty().scalar().int_width() == Some(1) && yes.ty() == no.ty(), "not a select");
        value(unsafe { LLVMBuildSelect(self.0, condition.raw(), yes.raw(), no.raw(), UNNAMED) })
    }

    /// Puts an empty phi first in `block`, wherever the builder stands.
    pub fn phi(&self, block: Block, ty: Type) -> Phi {
        let phi = unsafe { Phi::from_raw(LLVMBuildPhi(self.0, ty.0, UNNAMED)) };
        phi.move_before(block.insts().next().unwrap_or(*phi));
        phi
    }

    pub fn alloca(&self, ty: Type) -> Inst {
        assert!(ty.is_sized(), "an alloca needs a size");
        inst(unsafe { LLVMBuildAlloca(self.0, ty.0, UNNAMED) })
    }

    pub fn load(&self, ty: Type, address: Value) -> Inst {
        assert!(ty.is_sized() && address.ty().kind() == TypeKind::Pointer, "not a load");
        inst(unsafe { LLVMBuildLoad2(self.0, ty.0, address.raw(), UNNAMED) })
    }

    pub fn store(&self, stored: Value, address: Value) -> Inst {
        assert!(stored.ty().is_sized() && address.ty().kind() == TypeKind::Pointer, "not a store");
        inst(unsafe { LLVMBuildStore(self.0, stored.raw(), address.raw()) })
    }

    pub fn extract_field(&self, aggregate: Value, index: usize) -> Value {
        assert!(index < aggregate.ty().fields().len(), "no such field");
        value(unsafe { LLVMBuildExtractValue(self.0, aggregate.raw(), index as u32, UNNAMED) })
    }

    pub fn insert_field(&self, aggregate: Value, index: usize, field: Value) -> Value {
        assert_eq!(aggregate.ty().fields()[index], field.ty(), "a field of another type");
        value(unsafe { LLVMBuildInsertValue(self.0, aggregate.raw(), field.raw(), index as u32, UNNAMED) })
    }

    /// A call in the convention of `callee`.
    pub fn call(&self, callee: Function, arguments: &[Value]) -> Call {
        check_arguments(callee.value_type(), arguments);
        let (list, count) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        let call = unsafe {
            Call::from_raw(LLVMBuildCall2(self.0, callee.value_type().0, callee.raw(), list, count, UNNAMED))
        };
        call.set_convention(callee.convention());
        call
    }

    /// An invoke in the convention of `callee`.
    pub fn invoke(&self, callee: Function, arguments: &[Value], normal: Block, unwind: Block) -> Call {
        let ty = callee.value_type();
        check_arguments(ty, arguments);
        let (list, count) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        let call = unsafe {
            Call::from_raw(LLVMBuildInvoke2(self.0, ty.0, callee.raw(), list, count, normal.0, unwind.0, UNNAMED))
        };
        call.set_convention(callee.convention());
        call
    }

    pub fn jump(&self, target: Block) -> Inst {
        inst(unsafe { LLVMBuildBr(self.0, target.0) })
    }

    pub fn branch(&self, condition: Value, yes: Block, no: Block) -> Inst {
        assert_eq!(condition.ty().int_width(), Some(1), "not a condition");
        inst(unsafe { LLVMBuildCondBr(self.0, condition.raw(), yes.0, no.0) })
    }

    pub fn switch(&self, tested: Value, default: Block, cases: impl IntoIterator<Item = (Constant, Block)>) -> Inst {
        assert_eq!(tested.ty().kind(), TypeKind::Integer, "not an integer");
        let switch = unsafe { LLVMBuildSwitch(self.0, tested.raw(), default.0, 0) };
        for (case, target) in cases {
            let is_integer = !unsafe { LLVMIsAConstantInt(case.raw()) }.is_null();
            assert!(is_integer && case.ty() == tested.ty(), "not a case of this switch");
            unsafe { LLVMAddCase(switch, case.raw(), target.0) };
        }
        inst(switch)
    }

    /// `None` returns void.
    pub fn ret(&self, result: Option<Value>) -> Inst {
        inst(unsafe { result.map_or_else(|| LLVMBuildRetVoid(self.0), |result| LLVMBuildRet(self.0, result.raw())) })
    }

    pub fn unreachable(&self) -> Inst {
        inst(unsafe { LLVMBuildUnreachable(self.0) })
    }

    pub fn freeze(&self, value: Value) -> Value {
        unsafe { Value::from_raw(LLVMBuildFreeze(self.0, value.raw(), UNNAMED)) }
    }

    pub fn extract_lane(&self, vector: Value, index: Value) -> Value {
        assert!(vector.ty().is_vector() && index.ty().int_width().is_some(), "not a lane");
        unsafe { Value::from_raw(LLVMBuildExtractElement(self.0, vector.raw(), index.raw(), UNNAMED)) }
    }

    pub fn insert_lane(&self, vector: Value, lane: Value, index: Value) -> Value {
        assert!(vector.ty().element() == Some(lane.ty()) && index.ty().int_width().is_some(), "not a lane");
        unsafe { Value::from_raw(LLVMBuildInsertElement(self.0, vector.raw(), lane.raw(), index.raw(), UNNAMED)) }
    }

    /// A shuffle of one vector.
    pub fn pick_lanes(&self, vector: Value, lanes: &[u32]) -> Value {
        assert!(!lanes.is_empty() && lanes.iter().all(|&lane| Some(lane) < vector.ty().lanes()), "no such lane");
        let index = vector.ty().scalar().with_int_width(32);
        let mut mask: Vec<_> = lanes.iter().map(|&lane| index.unsigned(lane.into()).raw()).collect();
        unsafe {
            let mask = LLVMConstVector(mask.as_mut_ptr(), mask.len() as u32);
            Value::from_raw(LLVMBuildShuffleVector(self.0, vector.raw(), vector.ty().poison().raw(), mask, UNNAMED))
        }
    }

    /// A shuffle with the mask of `like`.
    pub fn shuffle_like(&self, left: Value, right: Value, like: Inst) -> Value {
        let mask_from = like.expect(&[Opcode::ShuffleVector]);
        assert!(left.ty() == right.ty() && left.ty().lanes() == like.operand(0).ty().lanes(), "other lanes");
        unsafe { Value::from_raw(WhittleBuildShuffleLike(self.0, left.raw(), right.raw(), mask_from)) }
    }

    /// `getelementptr i8`.
    pub fn byte_offset(&self, address: Value, bytes: Value) -> Value {
        assert!(address.ty().kind() == TypeKind::Pointer && bytes.ty().kind() == TypeKind::Integer, "not an offset");
        let byte = bytes.ty().with_int_width(8);
        unsafe { Value::from_raw(LLVMBuildGEP2(self.0, byte.0, address.raw(), &mut bytes.raw(), 1, UNNAMED)) }
    }

    pub fn indirect_branch(&self, address: Value, targets: &[Block]) -> Inst {
        assert_eq!(address.ty().kind(), TypeKind::Pointer, "not an address");
        let branch = unsafe { LLVMBuildIndirectBr(self.0, address.raw(), targets.len() as u32) };
        targets.iter().for_each(|target| unsafe { LLVMAddDestination(branch, target.0) });
        unsafe { Inst::from_raw(branch) }
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        unsafe { LLVMDisposeBuilder(self.0) }
    }
}
