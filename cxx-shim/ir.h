/* Part of shim.h: general queries and edits of the IR. */

typedef enum {
  WhittleFlagNsw = 1 << 0,
  WhittleFlagNuw = 1 << 1,
  WhittleFlagExact = 1 << 2,
  WhittleFlagDisjoint = 1 << 3,
  WhittleFlagNonNegative = 1 << 4,
  WhittleFlagSameSign = 1 << 5,
  WhittleFlagInBounds = 1 << 6,
  WhittleFlagNusw = 1 << 7,
  /* The seven bits of LLVMFastMathFlags start here. */
  WhittleFlagFastMathShift = 8,
} WhittleFlag;

typedef enum {
  WhittleEffectReads = 1 << 0,
  WhittleEffectWrites = 1 << 1,
  WhittleEffectThrows = 1 << 2,
  WhittleEffectMayNotReturn = 1 << 3,
} WhittleEffect;

uint32_t WhittleGetFlags(LLVMValueRef Inst);
void WhittleSetFlags(LLVMValueRef Inst, uint32_t Flags);
uint32_t WhittleGetEffects(LLVMValueRef Inst);
bool WhittleIsSpeculatable(LLVMValueRef Inst);
bool WhittleIsCommutative(LLVMValueRef Inst);
bool WhittleIsStaticAlloca(LLVMValueRef Alloca);
bool WhittleIsSpecialAlloca(LLVMValueRef Alloca);
bool WhittleIsElementwise(LLVMValueRef AtomicRmw);
/* The C API has no answer where the assembly is in several fragments. */
void WhittleGetModuleAssembly(LLVMModuleRef M, WhittleSink Text);
void WhittleSwapOperands(LLVMValueRef Inst);
bool WhittleIsStructIndex(LLVMValueRef Gep, unsigned Operand);
void WhittleGetSyncScopeName(LLVMValueRef Inst, WhittleSink Name);
LLVMValueRef WhittleGetCaseValue(LLVMValueRef Switch, unsigned Case);
unsigned WhittleGetUseIndex(LLVMUseRef Use);
/* Before is null for the end of the block. */
void WhittleMoveInstruction(LLVMValueRef Inst, LLVMBasicBlockRef Block, LLVMValueRef Before);
/* Moves Inst and all after it to a new block, to which the old one jumps. */
LLVMBasicBlockRef WhittleSplitBefore(LLVMValueRef Inst);
void WhittleSetIncoming(LLVMValueRef Phi, LLVMValueRef const *Values, LLVMBasicBlockRef const *Blocks, size_t Count);
void WhittleTakeName(LLVMValueRef To, LLVMValueRef From);
bool WhittleHasAddressTaken(LLVMBasicBlockRef Block);
bool WhittleIsInterposable(LLVMValueRef Global);
bool WhittleIsDsoLocal(LLVMValueRef Global);
/* The low 128 bits of an integer or floating-point constant. */
void WhittleGetConstantBits(LLVMValueRef Constant, uint64_t Words[2]);
LLVMValueRef WhittleGetSplatValue(LLVMValueRef Constant);
LLVMValueRef WhittleGetInteger(LLVMTypeRef Type, const uint64_t Words[2], bool Signed);
WhittleText WhittleGetIntrinsicName(unsigned Id);
WhittleText WhittleGetAttributeName(LLVMAttributeRef Attribute);
void WhittlePrintAttribute(LLVMAttributeRef Attribute, WhittleSink Text);
const void *WhittleGetAttributeListId(LLVMValueRef FunctionOrCall);
void WhittleGetMetadataKindName(LLVMContextRef Context, unsigned Kind, WhittleSink Name);
/* Whether an instruction has an attachment of any of these kinds. */
bool WhittleHasMetadata(LLVMValueRef Inst, const unsigned *Kinds, size_t Count);
void WhittleSetMetadata(LLVMValueRef Holder, unsigned Kind, LLVMMetadataRef Node);
