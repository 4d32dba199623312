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
/* Leaves F with no name and no use. */
void WhittleReplaceWithAlias(LLVMValueRef F, LLVMValueRef Target);
LLVMValueRef WhittleAddPrivateAlias(LLVMValueRef F);
/* Prints a copy of F without debug info or local names, in a module that declares the given globals. */
void WhittlePrintAlone(LLVMValueRef F, LLVMValueRef const *Globals, size_t Count, WhittleSink Text);
/* Prints instructions of one function, each followed by a null byte. */
void WhittlePrintInstructions(LLVMValueRef const *Insts, size_t Count, WhittleSink Text);

/* Gives F a subprogram with the name of Like's and the suffix, if Like has debug info. */
bool WhittleAddSubprogram(LLVMValueRef F, LLVMValueRef Like, WhittleText Suffix);
/* Gives Inst the line and the inlined frames of Original, in its own function. Fails, and leaves none, without a line. */
bool WhittleLocateLike(LLVMValueRef Inst, LLVMValueRef Original);
/* Gives each instruction that has no line that of a neighbour. */
void WhittleFillLocations(LLVMValueRef F);
/* Gives Inst the function's first line if it has no location. */
void WhittleEnsureLocation(LLVMValueRef Inst);
/* Returns 0 where the line is not known. */
unsigned WhittleGetSourceLine(LLVMValueRef Inst, WhittleSink Path);
/* Moves the debug records that stand before From. Values become unknown; declared addresses stay. */
void WhittleRetireDebugRecords(LLVMValueRef From, LLVMValueRef Before);
