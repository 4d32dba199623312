/* Part of shim.h: tables of constants. */

void WhittleRemoveDeadConstantUsers(LLVMValueRef Global);
/* Whether the target lets F look this constant up in a table. */
bool WhittleMayTabulate(WhittleHost *Host, LLVMValueRef F, LLVMValueRef Entry);
bool WhittleHasSmallCodeModel(LLVMModuleRef M);
/* What a load from a variable's initializer gives, or null. */
LLVMValueRef WhittleReadInitializer(LLVMValueRef Variable, LLVMTypeRef Type, uint64_t Offset);
LLVMBasicBlockRef WhittleSplitBefore(LLVMValueRef Inst);
