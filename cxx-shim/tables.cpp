// Tables of constants.
#include "support.h"
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/TargetTransformInfo.h>

using namespace llvm;

void WhittleRemoveDeadConstantUsers(LLVMValueRef Global) { unwrap<GlobalValue>(Global)->removeDeadConstantUsers(); }

bool WhittleMayTabulate(WhittleHost *Host, LLVMValueRef F, LLVMValueRef Ref) {
  const TargetTransformInfo &Target = Host->Analyses.getResult<TargetIRAnalysis>(*unwrap<Function>(F));
  Constant *Entry = unwrap<Constant>(Ref);
  return Target.shouldBuildLookupTables() && Target.shouldBuildLookupTablesForConstant(Entry) &&
         !Entry->isThreadDependent() && !Entry->isDLLImportDependent();
}

bool WhittleHasSmallCodeModel(LLVMModuleRef M) {
  std::optional<CodeModel::Model> Model = unwrap(M)->getCodeModel();
  return !Model || *Model == CodeModel::Tiny || *Model == CodeModel::Small;
}

LLVMValueRef WhittleReadInitializer(LLVMValueRef Ref, LLVMTypeRef Type, uint64_t Offset) {
  GlobalVariable *Variable = unwrap<GlobalVariable>(Ref);
  const DataLayout &Layout = Variable->getParent()->getDataLayout();
  return wrap(ConstantFoldLoadFromConst(Variable->getInitializer(), unwrap(Type), APInt(64, Offset), Layout));
}

LLVMBasicBlockRef WhittleSplitBefore(LLVMValueRef Ref) {
  Instruction *Inst = unwrap<Instruction>(Ref);
  return wrap(Inst->getParent()->splitBasicBlock(Inst->getIterator()));
}
