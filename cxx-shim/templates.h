/* Part of shim.h: one copy of each distinct instruction, with holes for the operands that print as a name. */

typedef struct WhittleTemplates WhittleTemplates;

typedef struct {
  /* Templates count from 0, in the order of their numbered blocks in the holder. */
  uint32_t Number;
  /* What fills the holes from 1 on, until the next call. Hole 0 is the result. */
  LLVMValueRef const *Fillings;
  size_t Count;
} WhittleTemplateUse;

/* The copies go into Holder, an empty function, which is then not valid IR. Hole 2 is named Prefix, "2." and digits. */
WhittleTemplates *WhittleCreateTemplates(LLVMValueRef Holder, WhittleText Prefix);
void WhittleDisposeTemplates(WhittleTemplates *Templates);
WhittleTemplateUse WhittleFindTemplate(WhittleTemplates *Templates, LLVMValueRef Inst);
/* Leaves one `unreachable`. No block may have its address taken. */
void WhittleEmptyBody(LLVMValueRef F);
