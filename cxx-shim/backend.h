/* Part of shim.h: what the host's back end is set to do, and trial runs of it. */

typedef enum { WhittleFormatOther, WhittleFormatElf, WhittleFormatCoff, WhittleFormatMachO, WhittleFormatWasm } WhittleFormat;

typedef struct {
  WhittleText Architecture;
  WhittleFormat Format;
  bool HasOperatingSystem;
  /* Whether this process can write an object file for it. */
  bool HasBackEnd;
} WhittleTriple;

typedef struct {
  bool Functions, Data;
} WhittleSections;

/* A module with no triple gets the one that LLVM's tools compile for. */
WhittleTriple WhittleGetTriple(LLVMModuleRef M);
/* Whether each function, and each variable, gets a section of its own. True where the host does not say. */
WhittleSections WhittleGetHostSections(WhittleHost *Host);
/* Whether the host was given -enable-machine-outliner=never, as -mno-outline does. */
bool WhittleIsOutliningOff(void);
bool WhittleNeedsStackProtector(LLVMValueRef F);

/* Copies of functions, in a module of their own, where all that they name is only declared. */
typedef struct WhittleTrial WhittleTrial;

typedef enum {
  WhittleFactFrameBytes,
  WhittleFactDivision,
  WhittleFactCall,
  WhittleFactJump,
  /* A call or jump that the back end added. */
  WhittleFactLibraryCall,
} WhittleFactKind;

/* One thing that a function's machine code has. The callee of an indirect call has an empty name. */
typedef struct {
  WhittleText Function, Callee;
  WhittleFactKind Kind;
  uint64_t Bytes;
} WhittleFact;

WhittleTrial *WhittleCreateTrial(LLVMModuleRef M);
void WhittleDisposeTrial(WhittleTrial *Trial);
/* The copy has no debug info. */
void WhittleAddToTrial(WhittleTrial *Trial, LLVMValueRef F, WhittleText Name);
void WhittleRemoveFromTrial(WhittleTrial *Trial, WhittleText Name);
/* Runs the host's back end in a new context, which prints nothing. Each function gets a section. */
bool WhittleCompileTrial(WhittleTrial *Trial, WhittleHost *Host, WhittleSink Object, void *Reader,
                         void (*Read)(void *Reader, WhittleFact Fact));

/* A copy in which the uses of each local value keep their order. */
LLVMModuleRef WhittleCloneInOrder(LLVMModuleRef M);

/* A function's body as it was, which counts as a use of no global. */
typedef struct WhittleSnapshot WhittleSnapshot;

WhittleSnapshot *WhittleTakeSnapshot(LLVMValueRef F);
/* At most once. */
void WhittleRestoreSnapshot(WhittleSnapshot *Snapshot);
void WhittleDisposeSnapshot(WhittleSnapshot *Snapshot);
