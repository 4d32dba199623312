/* Part of shim.h: tables of constants. */

void WhittleRemoveDeadConstantUsers(LLVMValueRef Global);
/* Whether the target lets F look this constant up in a table. */
bool WhittleMayTabulate(WhittleHost *Host, LLVMValueRef F, LLVMValueRef Entry);
bool WhittleHasSmallCodeModel(LLVMModuleRef M);
