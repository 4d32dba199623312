// Gives variables and calls another shape.
#include "support.h"
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

LLVMValueRef WhittleReplaceVariable(LLVMValueRef Ref, LLVMValueRef Initializer) {
  GlobalVariable *Old = unwrap<GlobalVariable>(Ref);
  Constant *Content = unwrap<Constant>(Initializer);
  auto *New = new GlobalVariable(*Old->getParent(), Content->getType(), Old->isConstant(), Old->getLinkage(), Content,
                                 "", Old, Old->getThreadLocalMode(), Old->getAddressSpace());
  New->copyAttributesFrom(Old);
  New->setComdat(Old->getComdat());
  New->copyMetadata(Old, 0);
  New->takeName(Old);
  Old->replaceAllUsesWith(New);
  Old->eraseFromParent();
  return wrap(New);
}

LLVMValueRef WhittleCopyWithBundleInputs(LLVMValueRef Ref, const bool *Keep) {
  CallBase *Old = unwrap<CallBase>(Ref);
  SmallVector<OperandBundleDef> Bundles;
  for (unsigned At = 0; At < Old->getNumOperandBundles(); ++At) {
    OperandBundleUse Bundle = Old->getOperandBundleAt(At);
    std::vector<Value *> Inputs;
    for (Value *Input : Bundle.Inputs)
      if (*Keep++)
        Inputs.push_back(Input);
    Bundles.emplace_back(Bundle.getTagName().str(), std::move(Inputs));
  }
  CallBase *New = CallBase::Create(Old, Bundles, Old->getIterator());
  New->copyMetadata(*Old);
  return wrap(New);
}

bool WhittleCanInline(LLVMValueRef F) { return isInlineViable(*unwrap<Function>(F)).isSuccess(); }

bool WhittleInlineCall(LLVMValueRef Call, bool MarkLifetimes) {
  InlineFunctionInfo Info;
  return InlineFunction(*unwrap<CallBase>(Call), Info, /*MergeAttributes=*/true, /*CalleeAAR=*/nullptr, MarkLifetimes)
      .isSuccess();
}
