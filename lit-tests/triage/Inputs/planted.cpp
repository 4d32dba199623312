// A plugin with wrong rewrites of the kinds that real passes have had. `planted<KIND>` makes one kind, and with
// PLANTED=KIND in the environment it also joins default<O2> and the like, among the function passes.
#include "compat.h"
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// The nearest earlier load or store of the same type at the same address, whatever lies between.
Instruction *earlierAccess(Instruction &I) {
  for (Instruction *Other = I.getPrevNode(); Other; Other = Other->getPrevNode())
    if (getLoadStorePointerOperand(Other) == getLoadStorePointerOperand(&I) &&
        getLoadStoreType(Other) == getLoadStoreType(&I))
      return Other;
  return nullptr;
}

// What replaces the instruction, if anything.
Value *replacement(StringRef Kind, Instruction &I) {
  IRBuilder<> Builder(&I);
  Value *X, *Y;
  auto Variable = [](Value *&Bound) { return m_CombineAnd(m_Unless(m_Constant()), m_Value(Bound)); };
  auto *Compare = dyn_cast<ICmpInst>(&I);
  if (Kind == "extension" && match(&I, m_SExt(Variable(X))) && isa<LoadInst, TruncInst>(X))
    return Builder.CreateZExt(X, I.getType());
  if (Kind == "compare" && Compare && Compare->isSigned() && !isa<Constant>(I.getOperand(1)))
    return Builder.CreateICmp(Compare->getUnsignedPredicate(), I.getOperand(0), I.getOperand(1));
  if (Kind == "bound" && Compare && Compare->getPredicate() == ICmpInst::ICMP_UGT)
    return Builder.CreateICmpUGE(I.getOperand(0), I.getOperand(1));
  if (Kind == "commute" && match(&I, m_Sub(Variable(X), Variable(Y))))
    return Builder.CreateSub(Y, X);
  if (Kind == "carry" && match(&I, m_Or(Variable(X), Variable(Y))) && !I.getType()->isIntegerTy(1))
    return Builder.CreateAdd(X, Y);
  if (Kind == "mask" && match(&I, m_And(m_Xor(Variable(X), Variable(Y)), m_Constant())))
    return I.getOperand(0);
  if (Kind == "select" && match(&I, m_Select(m_Value(), Variable(X), Variable(Y))))
    return Builder.CreateSelect(I.getOperand(0), Y, X);
  if (Kind == "phi" && isa<PHINode>(I) && I.getNumOperands() == 2 && isa<ConstantInt>(I.getOperand(0)) &&
      none_of(I.users(), [](User *U) { return isa<BinaryOperator, CmpInst>(U); }))
    return I.getOperand(0);
  if (Kind == "stale-load" && isa<LoadInst>(I) && !I.isVolatile())
    return dyn_cast_or_null<LoadInst>(earlierAccess(I));
  return nullptr;
}

struct Planted : PassInfoMixin<Planted> {
  std::string Kind;

  // As in many tutorials. It hides the pass from -opt-bisect-limit.
  static bool isRequired() { return true; }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (Value *New = replacement(Kind, I)) {
        I.replaceAllUsesWith(New);
        I.eraseFromParent();
      } else if (Kind == "dead-store" && isa<StoreInst>(I)) {
        if (auto *Earlier = dyn_cast_or_null<StoreInst>(earlierAccess(I)))
          Earlier->eraseFromParent();
      } else if (Kind == "no-wrap" && I.getOpcode() == Instruction::Add) {
        I.setHasNoSignedWrap();
      }
    }
    return PreservedAnalyses::none();
  }
};

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "planted", "", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes, auto) {
              if (!Name.consume_front("planted<") || !Name.consume_back(">"))
                return false;
              Passes.addPass(Planted{{}, Name.str()});
              return true;
            });
            Builder.registerScalarOptimizerLateEPCallback([](FunctionPassManager &Passes, OptimizationLevel) {
              if (const char *Kind = getenv("PLANTED"))
                Passes.addPass(Planted{{}, Kind});
            });
          }};
}
