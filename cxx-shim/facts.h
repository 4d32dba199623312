/* Part of shim.h: LLVM's analyses and target costs, and edits that change a type. A loop is named by its header. */

/* What holds for each lane that is not poison. The bounds are signed, in two words, and saturate at 128 bits. */
typedef struct {
  uint64_t Least[2], Greatest[2];
  unsigned UnsignedBits, SignedBits;
} WhittleBounds;

typedef enum { WhittleOperandVariable, WhittleOperandConstant, WhittleOperandPowerOfTwo } WhittleOperandKind;

/* With a Place, the assumptions that hold there count. */
WhittleBounds WhittleGetBounds(WhittleHost *Host, LLVMValueRef F, LLVMValueRef Value, LLVMValueRef Place);
LLVMBasicBlockRef WhittleGetImmediateDominator(WhittleHost *Host, LLVMBasicBlockRef Block);
LLVMBasicBlockRef WhittleGetLoopHeader(WhittleHost *Host, LLVMBasicBlockRef Block);
LLVMBasicBlockRef WhittleGetOuterLoopHeader(WhittleHost *Host, LLVMBasicBlockRef Header);
/* UINT64_MAX if there is no smaller bound. */
uint64_t WhittleGetMaxBackedgeCount(WhittleHost *Host, LLVMBasicBlockRef Header);
bool WhittleIsCountedLoop(WhittleHost *Host, LLVMBasicBlockRef Header);
/* Whether Value moves by a fixed step. Step gets that, or INT64_MIN if it is no constant of 64 bits. */
bool WhittleIsAffine(WhittleHost *Host, LLVMBasicBlockRef Header, LLVMValueRef Value, int64_t *Step);
bool WhittleHasVectorizableMemory(WhittleHost *Host, LLVMBasicBlockRef Header);
bool WhittleIsVectorizationDisabled(WhittleHost *Host, LLVMBasicBlockRef Header);
bool WhittleIsVectorizableCall(LLVMValueRef Call);
void WhittleKeepOnlyCfgAnalyses(WhittleHost *Host, LLVMValueRef F);

bool WhittleIsLegalInteger(LLVMModuleRef M, unsigned Width);
unsigned WhittleGetScalarBits(LLVMModuleRef M, LLVMTypeRef Type);
/* Zero without vector registers. */
unsigned WhittleGetVectorRegisterBits(WhittleHost *Host, LLVMValueRef F);
/* Costs are reciprocal throughputs, and negative for what the target cannot do. Opcodes are named as in the IR. */
int64_t WhittleGetBinaryCost(WhittleHost *Host, LLVMValueRef F, WhittleText Opcode, LLVMTypeRef Type,
                             WhittleOperandKind Right);
int64_t WhittleGetCastCost(WhittleHost *Host, LLVMValueRef F, WhittleText Opcode, LLVMTypeRef From, LLVMTypeRef To,
                           bool OfLoad);
int64_t WhittleGetCompareCost(WhittleHost *Host, LLVMValueRef F, unsigned Predicate, LLVMTypeRef Type);
int64_t WhittleGetSelectCost(WhittleHost *Host, LLVMValueRef F, LLVMTypeRef Type);
int64_t WhittleGetIntrinsicCost(WhittleHost *Host, LLVMValueRef F, WhittleText Name, LLVMTypeRef Type);

LLVMValueRef WhittleBuildShuffleLike(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, LLVMValueRef Like);
void WhittleTruncateSwitch(LLVMValueRef Switch, LLVMValueRef Condition);
void WhittleSalvageDebugValues(LLVMValueRef Inst);
void WhittleDropDebugValues(LLVMValueRef Inst);
