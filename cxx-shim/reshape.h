/* Part of shim.h: giving variables and calls another shape. */

/* Replaces the variable by one that is alike, but has the type of its new initializer. */
LLVMValueRef WhittleReplaceVariable(LLVMValueRef Variable, LLVMValueRef Initializer);
/* Inserts a copy of the call before it. Keep has an entry for each input of each bundle. */
LLVMValueRef WhittleCopyWithBundleInputs(LLVMValueRef Call, const bool *Keep);
bool WhittleCanInline(LLVMValueRef F);
/* Erases the call if it succeeds. */
bool WhittleInlineCall(LLVMValueRef Call, bool MarkLifetimes);
