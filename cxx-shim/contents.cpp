// What values and constant memory can hold.
#include "support.h"
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <numeric>

using namespace llvm;

bool WhittleIsNeverUndef(LLVMValueRef Value) { return isGuaranteedNotToBeUndef(unwrap(Value)); }

bool WhittleIsNeverPoison(LLVMValueRef Value) { return isGuaranteedNotToBePoison(unwrap(Value)); }

WhittleTable WhittleFindTable(LLVMValueRef Ref) {
  const Value *Address = unwrap(Ref);
  auto *Variable = dyn_cast<GlobalVariable>(getUnderlyingObject(Address));
  if (!Variable || !Variable->isConstant() || !Variable->hasDefinitiveInitializer())
    return {};
  const DataLayout &Layout = Variable->getParent()->getDataLayout();
  uint64_t Offset = 0, Stride = 0;
  while (Address != Variable) {
    auto *Step = dyn_cast<GEPOperator>(Address);
    if (!Step || !Step->isInBounds() || Step->getSourceElementType()->isScalableTy()) {
      Stride = 1;
      break;
    }
    for (auto At = gep_type_begin(Step); At != gep_type_end(Step); ++At) {
      auto *Index = dyn_cast<ConstantInt>(At.getOperand());
      if (StructType *Record = At.getStructTypeOrNull())
        Offset += Layout.getStructLayout(Record)->getElementOffset(Index->getZExtValue());
      else if (Index && Index->getValue().isSignedIntN(32))
        Offset += uint64_t(Index->getSExtValue()) * At.getSequentialElementStride(Layout).getFixedValue();
      else
        Stride = std::gcd(Stride, At.getSequentialElementStride(Layout).getFixedValue());
    }
    Address = Step->getPointerOperand();
  }
  uint64_t Bytes = Layout.getTypeAllocSize(Variable->getValueType()).getKnownMinValue();
  return {wrap(Variable), int64_t(Offset), Stride, Bytes, Variable->getAlign().valueOrOne().value()};
}

LLVMValueRef WhittleReadInitializer(LLVMValueRef Ref, LLVMTypeRef Type, uint64_t Offset) {
  GlobalVariable *Variable = unwrap<GlobalVariable>(Ref);
  const DataLayout &Layout = Variable->getParent()->getDataLayout();
  return wrap(ConstantFoldLoadFromConst(Variable->getInitializer(), unwrap(Type), APInt(64, Offset), Layout));
}
