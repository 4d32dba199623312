/* Part of shim.h: following a pipeline while it runs. */

typedef struct {
  void *State;
  /* A module pass has no functions. The others work on a function, a loop in one, or a cycle of the call graph. */
  void (*Before)(void *State, WhittleText Pass, LLVMValueRef const *Functions, size_t Count);
  void (*After)(void *State);
} WhittleObserver;
