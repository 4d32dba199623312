// Printing, names, constant data, switch cases and debug records, where the C API does not reach.
#include "support.h"
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ProfDataUtils.h>

using namespace llvm;
using namespace whittle;

void WhittlePrintModule(LLVMModuleRef M, WhittleSink Text) {
  // Buffered, unlike a stream into a string, which makes printing a good deal faster.
  struct Stream : raw_ostream {
    WhittleSink Sink;
    uint64_t Written = 0;
    void write_impl(const char *Data, size_t Size) override {
      Written += Size;
      whittle::write(Sink, {Data, Size});
    }
    uint64_t current_pos() const override { return Written; }
  } Out;
  Out.Sink = Text;
  unwrap(M)->print(Out, nullptr);
  Out.flush();
}

void WhittleListImplicitSections(LLVMValueRef Ref, WhittleSink Names) {
  if (auto *Variable = dyn_cast<GlobalVariable>(unwrap(Ref)))
    for (Attribute Each : Variable->getAttributes())
      if (Each.isStringAttribute() && Each.getKindAsString().ends_with("-section"))
        write(Names, Each.getValueAsString().str() + '\0');
}

bool WhittleIsLibraryName(LLVMValueRef Ref) {
  const GlobalValue *Global = unwrap<GlobalValue>(Ref);
  LibFunc Known;
  return TargetLibraryInfoImpl(Triple(Global->getParent()->getTargetTriple())).getLibFunc(Global->getName(), Known);
}

uint32_t WhittleGetCallTraits(LLVMValueRef Ref) {
  const CallBase *Call = unwrap<CallBase>(Ref);
  return Call->hasFnAttr(Attribute::ReturnsTwice) * WhittleCallReturnsTwice |
         Call->isConvergent() * WhittleCallConvergent | Call->hasOperandBundles() * WhittleCallHasBundles;
}

void WhittleGetConstantData(LLVMValueRef Ref, size_t Limit, WhittleSink Data) {
  auto Write = [&](const APInt &Bits) {
    StringRef Bytes(reinterpret_cast<const char *>(Bits.getRawData()), Bits.getNumWords() * sizeof(uint64_t));
    write(Data, Bytes.take_front(Limit));
  };
  if (auto *Integer = dyn_cast<ConstantInt>(unwrap(Ref)))
    Write(Integer->getValue());
  else if (auto *Float = dyn_cast<ConstantFP>(unwrap(Ref)))
    Write(Float->getValue().bitcastToAPInt());
  else if (auto *Sequence = dyn_cast<ConstantDataSequential>(unwrap(Ref)))
    write(Data, Sequence->getRawDataValues().take_front(Limit));
}

void WhittlePermuteCases(LLVMValueRef Ref, const uint32_t *Order) {
  SwitchInst *Switch = unwrap<SwitchInst>(Ref);
  SmallVector<std::pair<ConstantInt *, BasicBlock *>> Old;
  for (auto Case : Switch->cases())
    Old.emplace_back(Case.getCaseValue(), Case.getCaseSuccessor());
  for (auto Case : Switch->cases()) {
    Case.setValue(Old[Order[Case.getCaseIndex()]].first);
    Case.setSuccessor(Old[Order[Case.getCaseIndex()]].second);
  }
  if (MDNode *Weights = getValidBranchWeightMDNode(*Switch)) {
    SmallVector<Metadata *> Fields(Weights->op_begin(), Weights->op_end());
    size_t First = Fields.size() - Old.size();
    for (size_t At = 0; At < Old.size(); ++At)
      Fields[First + At] = Weights->getOperand(First + Order[At]);
    Switch->setMetadata(LLVMContext::MD_prof, MDNode::get(Switch->getContext(), Fields));
  }
}

void WhittleGetSourceName(LLVMValueRef Ref, WhittleSink Name) {
  SmallVector<DIGlobalVariableExpression *> Globals;
  if (auto *Global = dyn_cast<GlobalVariable>(unwrap(Ref)))
    Global->getDebugInfo(Globals);
  if (!Globals.empty())
    return write(Name, Globals.front()->getVariable()->getName());
  if (auto *Local = isa<Instruction, Argument>(unwrap(Ref)) ? LocalAsMetadata::getIfExists(unwrap(Ref)) : nullptr)
    for (const DbgVariableRecord *Record : reverse(Local->getAllDbgVariableRecordUsers()))
      if (Record->getExpression()->getNumElements() == 0)
        return write(Name, Record->getVariable()->getName());
}

LLVMDbgRecordRef WhittleTakeRecord(LLVMValueRef Ref) {
  auto Records = unwrap<Instruction>(Ref)->getDbgRecordRange();
  if (Records.empty())
    return nullptr;
  DbgRecord &First = *Records.begin();
  First.removeFromParent();
  return wrap(&First);
}

WhittleRecordFacts WhittleDescribeRecord(LLVMDbgRecordRef Ref) {
  const void *InlinedAt = unwrap(Ref)->getDebugLoc() ? unwrap(Ref)->getDebugLoc().getInlinedAt() : nullptr;
  auto *Record = dyn_cast<DbgVariableRecord>(unwrap(Ref));
  if (!Record)
    return {WhittleRecordOther, 0, cast<DbgLabelRecord>(unwrap(Ref))->getRawLabel(), InlinedAt};
  auto Kind = Record->isDbgValue()    ? WhittleRecordValue
              : Record->isDbgAssign() ? WhittleRecordAssign
                                      : WhittleRecordOther;
  return {Kind, Record->getNumVariableLocationOps(), Record->getRawVariable(), InlinedAt};
}

LLVMValueRef WhittleGetRecordLocation(LLVMDbgRecordRef Ref, unsigned Index) {
  return wrap(cast<DbgVariableRecord>(unwrap(Ref))->getVariableLocationOp(Index));
}

LLVMDbgRecordRef WhittleCopyRecordWithoutLocation(LLVMDbgRecordRef Ref) {
  DbgVariableRecord *Copy = cast<DbgVariableRecord>(unwrap(Ref))->clone();
  Copy->setKillLocation();
  return wrap(static_cast<DbgRecord *>(Copy));
}

void WhittleInsertRecord(LLVMDbgRecordRef Record, LLVMValueRef Ref) {
  Instruction *I = unwrap<Instruction>(Ref);
  I->getParent()->createMarker(I)->insertDbgRecord(unwrap(Record), /*InsertAtHead=*/false);
}

void WhittleDeleteRecord(LLVMDbgRecordRef Record) { unwrap(Record)->deleteRecord(); }
