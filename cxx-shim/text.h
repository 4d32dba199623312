/* Part of shim.h: what decides the text of a function without being part of its data flow. */

/* Zero if the bitcode is damaged. */
size_t WhittleCountModules(WhittleText Bitcode);
/* Parses and verifies text, or module Index of bitcode. The C API aborts on an invalid module that has debug info. */
bool WhittleParseModule(LLVMContextRef Context, WhittleText Input, size_t Index, WhittleText Name,
                        LLVMModuleRef *Result, WhittleSink Error);
void WhittlePrintModule(LLVMModuleRef M, WhittleSink Text);
/* The sections that the attributes of a variable name. A null ends each. */
void WhittleListImplicitSections(LLVMValueRef Global, WhittleSink Names);
/* Whether LLVM knows a function of this name from the C and C++ libraries. */
bool WhittleIsLibraryName(LLVMValueRef Global);

typedef enum {
  WhittleCallReturnsTwice = 1 << 0,
  WhittleCallConvergent = 1 << 1,
  WhittleCallHasBundles = 1 << 2,
} WhittleCallTrait;

uint32_t WhittleGetCallTraits(LLVMValueRef Call);
/* The encoding of a number or of a plain array or vector, cut to Limit bytes. Nothing for other values. */
void WhittleGetConstantData(LLVMValueRef Constant, size_t Limit, WhittleSink Data);
/* Case I becomes what case Order[I] was, with its weight. */
void WhittlePermuteCases(LLVMValueRef Switch, const uint32_t *Order);

typedef enum { WhittleRecordValue, WhittleRecordAssign, WhittleRecordOther } WhittleRecordKind;

typedef struct {
  uint32_t Kind;
  uint32_t LocationCount;
  const void *Subject;
  const void *InlinedAt;
} WhittleRecordFacts;

/* Detaches the first debug record before Inst. Null if there is none. */
LLVMDbgRecordRef WhittleTakeRecord(LLVMValueRef Inst);
WhittleRecordFacts WhittleDescribeRecord(LLVMDbgRecordRef Record);
/* Null for a location that is gone. */
LLVMValueRef WhittleGetRecordLocation(LLVMDbgRecordRef Record, unsigned Index);
/* A detached copy that says that the variable has no location. */
LLVMDbgRecordRef WhittleCopyRecordWithoutLocation(LLVMDbgRecordRef Record);
/* Makes it the last record before Inst. */
void WhittleInsertRecord(LLVMDbgRecordRef Record, LLVMValueRef Inst);
void WhittleDeleteRecord(LLVMDbgRecordRef Record);
/* The source variable that holds a value, if debug info names one. */
void WhittleGetSourceName(LLVMValueRef Value, WhittleSink Name);
