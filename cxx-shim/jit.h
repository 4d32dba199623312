/* Part of shim.h: running a module in this process. */

/* Does what lli does: compiles for this processor, and runs the constructors, main and the exit handlers. It writes
   to Ready just before the program starts. */
bool WhittleRunMain(WhittleText Bitcode, bool Optimize, WhittleSink Ready, int *Status, WhittleSink Error);
