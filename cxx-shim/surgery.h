/* Part of shim.h: edits that take IR apart, and reading and writing it exactly. */

/* An optional part of a global or an instruction. */
typedef enum {
  WhittlePartDefinition,
  WhittlePartDsoLocal,
  WhittlePartDllStorage,
  WhittlePartThreadLocal,
  WhittlePartPartition,
  WhittlePartAlignment,
  WhittlePartPersonality,
  WhittlePartPrefixData,
  WhittlePartPrologueData,
  WhittlePartCollector,
  WhittlePartVolatile,
  WhittlePartAtomic,
  WhittlePartSyncScope,
  WhittlePartLocation,
  WhittlePartDebugRecords,
} WhittlePart;

bool WhittleHasPart(LLVMValueRef Holder, WhittlePart Part);
/* The holder has the part. */
void WhittleRemovePart(LLVMValueRef Holder, WhittlePart Part);

bool WhittleTargetTypeHasZero(LLVMTypeRef Type);
bool WhittleIsSwiftError(LLVMValueRef Value);
bool WhittleIsUsedByMetadata(LLVMValueRef Value);

/* A function of another type that takes the place, name, properties, metadata and blocks of the old one. */
LLVMValueRef WhittleRetypeFunction(LLVMValueRef Old, LLVMTypeRef Type);
/* Inserts a call of the same kind before the old one. Plain turns an invoke into a call. */
LLVMValueRef WhittleRebuildCall(LLVMValueRef Old, LLVMTypeRef Type, LLVMValueRef const *Arguments, size_t Count,
                                const bool *KeepBundles, bool Plain);
/* Parameter i of To gets the attributes of parameter Sources[i] of From; a source out of range gives none. */
void WhittleMapAttributes(LLVMValueRef To, LLVMValueRef From, const uint32_t *Sources, size_t Count, bool KeepReturn);
void WhittleSpliceBlock(LLVMBasicBlockRef To, LLVMBasicBlockRef From);
void WhittleDropBlockReferences(LLVMBasicBlockRef Block);
unsigned WhittleCountVariableAttributes(LLVMValueRef Variable);
void WhittleRemoveVariableAttribute(LLVMValueRef Variable, unsigned Index);
void WhittleEraseGlobal(LLVMValueRef Global);
void WhittleRemoveFromUsedLists(LLVMModuleRef M, LLVMValueRef const *Globals, size_t Count);
/* Writes the LLVMTypeRef of each named struct. */
void WhittleListNamedStructs(LLVMModuleRef M, WhittleSink Types);
void WhittleClearStructName(LLVMTypeRef Struct);

/* Writes the LLVMMetadataRef of each node that the module reaches, in an order that follows from its text. */
void WhittleListNodes(LLVMModuleRef M, WhittleSink Nodes);
/* Writes an LLVMMetadataRef for each operand, null ones too. Nothing for metadata that is no node. */
void WhittleListNodeOperands(LLVMMetadataRef Node, WhittleSink Operands);
/* The name of the class, such as MDTuple or DISubprogram. */
WhittleText WhittleGetMetadataClass(LLVMMetadataRef Node);
/* Empty for metadata that is no string. */
WhittleText WhittleGetMetadataString(LLVMMetadataRef Node);
void WhittleSetNodeOperand(LLVMMetadataRef Node, unsigned Index, LLVMMetadataRef Operand);
/* Erases the list if Count is zero. */
void WhittleSetNamedMetadata(LLVMNamedMDNodeRef List, LLVMMetadataRef const *Nodes, size_t Count);

void WhittleWriteModule(LLVMModuleRef M, bool Bitcode, bool KeepUseOrder, WhittleSink Bytes);
/* Empties the module, and fills it from text. */
bool WhittleReplaceModule(LLVMModuleRef M, WhittleText Text, WhittleSink Error);
/* With the passes that the host knows, on a module of any context. */
bool WhittleRunHostPipeline(WhittleHost *Host, LLVMModuleRef M, WhittleText Pipeline, WhittleSink Error);
