// Tells Rust which pass runs on what.
#include "support.h"
#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassInstrumentation.h>

using namespace llvm;
using namespace whittle;

void whittle::observe(PassInstrumentationCallbacks &Instrumentation, WhittleObserver Observer) {
  Instrumentation.registerBeforeNonSkippedPassCallback([&Instrumentation, Observer](StringRef Class, Any Unit) {
    SmallVector<LLVMValueRef> Functions;
    if (auto *F = any_cast<const Function *>(&Unit))
      Functions.push_back(wrap(*F));
    else if (auto *L = any_cast<const Loop *>(&Unit))
      Functions.push_back(wrap((*L)->getHeader()->getParent()));
    else if (auto *Cycle = any_cast<const LazyCallGraph::SCC *>(&Unit))
      for (const LazyCallGraph::Node &Node : **Cycle)
        Functions.push_back(wrap(&Node.getFunction()));
    StringRef Name = Instrumentation.getPassNameForClassName(Class);
    Observer.Before(Observer.State, text(Name.empty() ? Class : Name), Functions.data(), Functions.size());
  });
  auto After = [Observer](const auto &...) { Observer.After(Observer.State); };
  Instrumentation.registerAfterPassCallback(After);
  Instrumentation.registerAfterPassInvalidatedCallback(After);
}
