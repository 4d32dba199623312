// What the shim's source files share.
#pragma once

#include "compat.h"
#include "shim.h"
#include <llvm/ADT/StringRef.h>
#include <llvm/IR/PassManager.h>

namespace llvm {
class PassBuilder;
class PassInstrumentationCallbacks;
}

struct WhittleHost {
  llvm::PassBuilder &Builder;
  llvm::FunctionAnalysisManager &Analyses;
};

namespace whittle {

inline llvm::StringRef view(WhittleText Text) { return {Text.Data, Text.Size}; }
inline WhittleText text(llvm::StringRef Text) { return {Text.data(), Text.size()}; }
inline void write(WhittleSink Sink, llvm::StringRef Text) { Sink.Write(Sink.Target, text(Text)); }

// Appends all that decides the text of an instruction, apart from its name, its operands and a phi's blocks.
void describeOperation(const llvm::Instruction &I, llvm::SmallVectorImpl<uint64_t> &Words);

void observe(llvm::PassInstrumentationCallbacks &Instrumentation, WhittleObserver Observer);

} // namespace whittle
