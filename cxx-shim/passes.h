/* Part of shim.h: passes, pipelines and diagnostics. */

typedef struct WhittlePassBuilder WhittlePassBuilder;

typedef enum { WhittleChangedNothing, WhittleChangedInstructions, WhittleChangedAnything } WhittleChange;

typedef enum {
  WhittleAtScalarOptimizerLate,
  WhittleAtVectorizerStart,
  WhittleAtEarlySimplification,
  WhittleAtOptimizerLast,
  WhittleAtFullLtoEarly,
  WhittleAtFullLtoLast,
} WhittlePoint;

typedef enum { WhittlePhaseUnknown, WhittlePhaseCompile, WhittlePhasePreLink, WhittlePhasePostLink } WhittlePhase;

/* A configured pass. The shim owns State, which keeps Name and Spelling alive. */
typedef struct {
  void *State;
  WhittleText Name;
  WhittleText Spelling;
  bool PerFunction;
  bool Required;
  /* F is null for a module pass. */
  WhittleChange (*Run)(void *State, LLVMModuleRef M, LLVMValueRef F, WhittleHost *Host);
  void (*Drop)(void *State);
} WhittlePass;

/* The place in a pipeline that is being filled. */
typedef struct WhittleSlot WhittleSlot;

typedef struct {
  bool (*Parse)(WhittleText Element, WhittleSlot *Slot);
  void (*Extend)(WhittlePoint Point, WhittlePhase Phase, bool Optimizing, WhittleSlot *Slot);
} WhittleCallbacks;

uint32_t WhittlePluginApiVersion(void);
void WhittleRegisterCommandLineOption(void);
WhittleText WhittleCommandLineOption(void);
void WhittleRegisterCallbacks(WhittlePassBuilder *Builder, WhittleCallbacks Callbacks);
void WhittleRegisterPassName(WhittlePassBuilder *Builder, WhittleText StaticName);
/* Fails, and drops the pass, where a module pass meets a function pipeline. */
bool WhittleAddPass(WhittleSlot *Slot, WhittlePass Pass);

/* While on, the pipelines of this thread run only their required passes. */
void WhittleSkipOptionalPasses(bool On);

void WhittleInitializeTargets(void);
/* Register and Observer may be null. */
bool WhittleRunPipeline(LLVMModuleRef M, WhittleText Pipeline, void (*Register)(WhittlePassBuilder *),
                        const WhittleObserver *Observer, WhittleSink Error);
bool WhittleRunOnFunction(WhittleHost *Host, LLVMValueRef F, WhittleText Pipeline, WhittleSink Error);
void WhittleForgetAnalyses(WhittleHost *Host, LLVMValueRef F);

bool WhittleWantsRemarks(LLVMContextRef Context, const char *Pass);
/* Location may be null. */
void WhittleEmitRemark(const char *Pass, bool Applied, WhittleText Name, LLVMBasicBlockRef Block, LLVMMetadataRef Location,
                       WhittleText Message);
/* Ends the host. For a bug, it does so as for one of its own, with a stack trace where it prints one. */
void WhittleFail(WhittleText Message, bool IsBug) __attribute__((noreturn));
