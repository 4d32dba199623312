/* Part of shim.h: what values and constant memory can hold. */

/* The places in a variable that an address can name: Offset, plus any multiple of Stride. */
typedef struct {
  LLVMValueRef Variable;
  int64_t Offset;
  uint64_t Stride, Bytes, Alignment;
} WhittleTable;

bool WhittleIsNeverUndef(LLVMValueRef Value);
bool WhittleIsNeverPoison(LLVMValueRef Value);
/* The variable is null, unless it is constant and has the same contents in every program that it is linked into. */
WhittleTable WhittleFindTable(LLVMValueRef Address);
/* What a load from a variable with an initializer gives, or null. */
LLVMValueRef WhittleReadInitializer(LLVMValueRef Variable, LLVMTypeRef Type, uint64_t Offset);
