/* Part of shim.h: control flow, profiles and debug info of whole function bodies. */

/* A block's interval in a walk of the dominator tree; zeros if it is unreachable. */
typedef struct {
  uint32_t In, Out;
} WhittleDominance;

typedef enum { WhittleHeatUnknown, WhittleHeatCold, WhittleHeatHot } WhittleHeat;

/* Fills one entry for each block, in the function's order. */
void WhittleGetDominance(LLVMValueRef F, WhittleDominance *Blocks);
WhittleHeat WhittleGetProfiledHeat(WhittleHost *Host, LLVMValueRef F);
uint64_t WhittleGetStaticAllocaBytes(LLVMValueRef Alloca);
size_t WhittleCountComdatMembers(LLVMComdatRef Comdat);

/* Erases the blocks and the personality, and keeps all else. */
void WhittleClearBody(LLVMValueRef F);
void WhittleMergeIntoPredecessor(LLVMBasicBlockRef Block);
void WhittleChangeInvokeToCall(LLVMValueRef Invoke);
void WhittleReplaceWithAlias(LLVMValueRef F, LLVMValueRef Target);
/* Prints a copy of F without debug info or local names, in a module that declares the given globals. */
void WhittlePrintAlone(LLVMValueRef F, LLVMValueRef const *Globals, size_t Count, WhittleSink Text);
/* Prints instructions of one function, each followed by a null byte. */
void WhittlePrintInstructions(LLVMValueRef const *Insts, size_t Count, WhittleSink Text);

/* Gives F an artificial subprogram in the unit of Like, if Like has debug info. */
bool WhittleAddSubprogram(LLVMValueRef F, LLVMValueRef Like);
/* Locates Inst in its own function: on the line that all Originals are on, or else on line 0. */
void WhittleLocateShared(LLVMValueRef Inst, LLVMValueRef const *Originals, size_t Count);
/* Gives Inst the function's first line if it has no location. */
void WhittleEnsureLocation(LLVMValueRef Inst);
/* Returns 0 where the line is not known. */
unsigned WhittleGetSourceLine(LLVMValueRef Inst, WhittleSink Path);
/* Moves the debug records that stand before From. Values become unknown; declared addresses stay. */
void WhittleRetireDebugRecords(LLVMValueRef From, LLVMValueRef Before);
