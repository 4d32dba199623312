/* Part of shim.h: whether the vectorizer will run, and edits of whole loops. A loop is named by its header. */

/* False under -fno-vectorize, and in clang at -O1. */
bool WhittleHostVectorizesLoops(WhittleHost *Host);
bool WhittleIsVectorizationForced(WhittleHost *Host, LLVMBasicBlockRef Header);
bool WhittleHasLoopHint(WhittleHost *Host, LLVMBasicBlockRef Header, const char *Name);
void WhittleSetLoopHint(WhittleHost *Host, LLVMBasicBlockRef Header, const char *Name, unsigned Value);

/* Whether the loop can get a preheader, in which the number of times that it goes back can be computed. */
bool WhittleCanExpandBackedgeCount(WhittleHost *Host, LLVMBasicBlockRef Header);
/* Gives the loop a preheader, exits of its own, and a phi there for each value that leaves it. Erases nothing. */
LLVMBasicBlockRef WhittleIsolateLoop(WhittleHost *Host, LLVMBasicBlockRef Header);
/* Whether a test on entry can show that no store of the loop touches what Load reads. */
bool WhittleCanSeparateFromStores(WhittleHost *Host, LLVMBasicBlockRef Header, LLVMValueRef Load);

/* The next three take an isolated loop, and add code to the end of its preheader. */
LLVMValueRef WhittleExpandBackedgeCount(WhittleHost *Host, LLVMBasicBlockRef Header);
/* A value that is true if a store may touch what one of the loads reads. */
LLVMValueRef WhittleExpandOverlapTest(WhittleHost *Host, LLVMBasicBlockRef Header, LLVMValueRef const *Loads,
                                      size_t Count);
/* Returns a branch on true, whose targets are new preheaders of the loop and of its copy. */
LLVMValueRef WhittleCopyLoop(WhittleHost *Host, LLVMBasicBlockRef Header);
