// A plugin whose passes fail on purpose, each in two ways that a reduction must keep apart.
#include "compat.h"
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace {

int *volatile Nowhere;
volatile bool Forever = true;

__attribute__((noinline)) int recurse(int Depth) {
  volatile int Frame = Depth;
  return Forever ? recurse(Depth + 1) + Frame : 0;
}

struct Faulty : PassInfoMixin<Faulty> {
  std::string Kind;

  // A `udiv` is the failure of interest. Any module with a `ret` has the other one, and is smaller.
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    for (unsigned Opcode : {unsigned(Instruction::UDiv), unsigned(Instruction::Ret)})
      for (Function &F : M)
        for (Instruction &I : instructions(F))
          if (I.getOpcode() == Opcode)
            fail(I, Opcode == Instruction::UDiv);
    return PreservedAnalyses::all();
  }

  void fail(Instruction &I, bool First) {
    if (Kind == "fatal")
      report_fatal_error(Twine("cannot handle ") + I.getOpcodeName() + " in @" + I.getFunction()->getName(), false);
    if (Kind == "hang" && First)
      while (Forever)
        ;
    if (Kind == "overflow" && First)
      recurse(0);
    if (First)
      *Nowhere = 1;
    else
      Nowhere[1] = 2;
  }
};

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "faulty", "", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback([](StringRef Name, ModulePassManager &Passes, auto) {
              if (!Name.consume_front("faulty-"))
                return false;
              Passes.addPass(Faulty{{}, Name.str()});
              return true;
            });
          }};
}
