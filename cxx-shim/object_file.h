/* Part of shim.h: object files, as the checker of objects wants them. */

/* Compiles with a section for each function and variable. Machine is an LLVMTargetMachineRef. Frames gets a line
   "BYTES NAME" for each function that uses the stack. */
bool WhittleEmitObjectFile(void *Machine, LLVMModuleRef M, bool MayOutline, WhittleSink Bytes, WhittleSink Frames,
                           WhittleSink Error);
void WhittleInitializeDisassemblers(void);
