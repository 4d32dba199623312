/* Part of shim.h: looking at one global while a pipeline runs, without disturbing it. */

/* Changes whenever the text of the global does. It hashes addresses, so it also changes when a part is made anew. */
uint64_t WhittleFingerprint(LLVMValueRef Global);
/* A new module with a copy of the global and stand-ins for what it uses, all without names. For a null global, it has
   the assembly and named metadata of M instead. Metadata is shared. Writes each original, and then its copy. */
LLVMModuleRef WhittleExcerpt(LLVMModuleRef M, LLVMValueRef Global, WhittleSink Copies);
/* Names each struct type that would print as a number. */
void WhittleNameNumberedTypes(LLVMModuleRef M, WhittleText Name);
/* Null if there is none. */
LLVMValueRef WhittleFindGlobal(LLVMModuleRef M, WhittleText Name);
bool WhittleVerifyFunction(LLVMValueRef F, WhittleSink Error);
