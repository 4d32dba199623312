// Tables of constants.
#include "support.h"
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
