// Spells out a pipeline.
#include "support.h"
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;
using namespace whittle;

static StringRef nameOf(StringRef Class, PassInstrumentationCallbacks &Names) {
  StringRef Name = Names.getPassNameForClassName(Class);
  return Name.empty() ? Class : Name;
}

void WhittlePassName(WhittleText Class, WhittleSink Text) {
  PassInstrumentationCallbacks Names;
  PassBuilder Builder(nullptr, {}, std::nullopt, &Names);
  write(Text, nameOf(view(Class), Names));
}

bool WhittleExpandPipeline(WhittleText Pipeline, void (*Register)(WhittlePassBuilder *), WhittleSink Text) {
  PassInstrumentationCallbacks Names;
  PassBuilder Builder(nullptr, {}, std::nullopt, &Names);
  Register(reinterpret_cast<WhittlePassBuilder *>(&Builder));
  ModulePassManager Passes;
  if (Error Failure = Builder.parsePassPipeline(Passes, view(Pipeline))) {
    write(Text, toString(std::move(Failure)));
    return false;
  }
  std::string Spelled;
  raw_string_ostream Stream(Spelled);
  Passes.printPipeline(Stream, [&](StringRef Class) { return nameOf(Class, Names); });
  write(Text, Spelled);
  return true;
}
