// Whether the vectorizer will run, and edits of whole loops.
#include "support.h"
#include <llvm/Analysis/LoopAccessAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;
using namespace whittle;

namespace {

// PassBuilder has no getter for its options. An explicit instantiation may name a private member.
const PipelineTuningOptions &tuningOf(const PassBuilder &Builder);
template <PipelineTuningOptions PassBuilder::*Member> struct ExposeTuning {
  friend const PipelineTuningOptions &tuningOf(const PassBuilder &Builder) { return Builder.*Member; }
};
template struct ExposeTuning<&PassBuilder::PTO>;

struct HostLoop {
  FunctionAnalysisManager &Analyses;
  Function &F;
  Loop &L;

  HostLoop(WhittleHost *Host, LLVMBasicBlockRef Header)
      : Analyses(Host->Analyses), F(*unwrap(Header)->getParent()), L(*get<LoopAnalysis>().getLoopFor(unwrap(Header))) {}
  template <typename Analysis> typename Analysis::Result &get() { return Analyses.getResult<Analysis>(F); }
  Instruction *entry() { return L.getLoopPreheader()->getTerminator(); }
  const LoopAccessInfo &accesses() { return get<LoopAccessAnalysis>().getInfo(L); }
};

// Some versions of the constructor take a data layout.
template <typename Expander = SCEVExpander> Expander expander(ScalarEvolution &Evolution) {
  if constexpr (std::is_constructible_v<Expander, ScalarEvolution &, const char *>)
    return Expander(Evolution, "check");
  else
    return Expander(Evolution, Evolution.getDataLayout(), "check");
}

bool covers(const LoopAccessInfo &Info, const RuntimeCheckingPtrGroup *Group, const Value *Access) {
  return any_of(Group->Members, [&](unsigned Member) {
    return Info.getRuntimePointerChecking()->getPointerInfo(Member).PointerValue == getLoadStorePointerOperand(Access);
  });
}

} // namespace

bool WhittleHostVectorizesLoops(WhittleHost *Host) { return tuningOf(Host->Builder).LoopVectorization; }

bool WhittleIsVectorizationForced(WhittleHost *Host, LLVMBasicBlockRef Header) {
  return hasVectorizeTransformation(&HostLoop(Host, Header).L) == TM_ForcedByUser;
}

bool WhittleHasLoopHint(WhittleHost *Host, LLVMBasicBlockRef Header, const char *Name) {
  return findOptionMDForLoop(&HostLoop(Host, Header).L, Name);
}

void WhittleSetLoopHint(WhittleHost *Host, LLVMBasicBlockRef Header, const char *Name, unsigned Value) {
  addStringMetadataToLoop(&HostLoop(Host, Header).L, Name, Value);
}

bool WhittleCanExpandBackedgeCount(WhittleHost *Host, LLVMBasicBlockRef Header) {
  HostLoop It(Host, Header);
  auto &Evolution = It.get<ScalarEvolutionAnalysis>();
  const SCEV *Count = Evolution.getBackedgeTakenCount(&It.L);
  BasicBlock *Before = It.L.getLoopPredecessor();
  if (!Before || isa<SCEVCouldNotCompute>(Count) || !Count->getType()->isIntegerTy())
    return false;
  Instruction *Entry = Before->getTerminator();
  bool CanSplit = !isa<IndirectBrInst, CallBrInst>(Entry) && !It.L.getHeader()->isEHPad();
  return CanSplit && expander(Evolution).isSafeToExpandAt(Count, Entry);
}

LLVMBasicBlockRef WhittleIsolateLoop(WhittleHost *Host, LLVMBasicBlockRef Header) {
  HostLoop It(Host, Header);
  auto &Dominators = It.get<DominatorTreeAnalysis>();
  auto &Loops = It.get<LoopAnalysis>();
  if (!It.L.getLoopPreheader())
    InsertPreheaderForLoop(&It.L, &Dominators, &Loops, nullptr, false);
  formDedicatedExitBlocks(&It.L, &Dominators, &Loops, nullptr, false);
  formLCSSA(It.L, Dominators, &Loops, nullptr);
  return wrap(It.L.getLoopPreheader());
}

bool WhittleCanSeparateFromStores(WhittleHost *Host, LLVMBasicBlockRef Header, LLVMValueRef Load) {
  HostLoop It(Host, Header);
  const LoopAccessInfo &Info = It.accesses();
  auto IsSeparated = [&](const Instruction &Other) {
    auto Separates = [&](const RuntimePointerCheck &Check) {
      return (covers(Info, Check.first, unwrap(Load)) && covers(Info, Check.second, &Other)) ||
             (covers(Info, Check.second, unwrap(Load)) && covers(Info, Check.first, &Other));
    };
    return !Other.mayWriteToMemory() ||
           (isa<StoreInst>(Other) && any_of(Info.getRuntimePointerChecking()->getChecks(), Separates));
  };
  return Info.canVectorizeMemory() &&
         all_of(It.L.blocks(), [&](BasicBlock *Block) { return all_of(*Block, IsSeparated); });
}

LLVMValueRef WhittleExpandBackedgeCount(WhittleHost *Host, LLVMBasicBlockRef Header) {
  HostLoop It(Host, Header);
  auto &Evolution = It.get<ScalarEvolutionAnalysis>();
  const SCEV *Count = Evolution.getBackedgeTakenCount(&It.L);
  if (isa<SCEVCouldNotCompute>(Count))
    return nullptr;
  return wrap(expander(Evolution).expandCodeFor(Count, Count->getType(), It.entry()));
}

LLVMValueRef WhittleExpandOverlapTest(WhittleHost *Host, LLVMBasicBlockRef Header, LLVMValueRef const *Loads,
                                      size_t Count) {
  HostLoop It(Host, Header);
  const LoopAccessInfo &Info = It.accesses();
  SmallVector<RuntimePointerCheck, 4> Checks;
  for (const RuntimePointerCheck &Check : Info.getRuntimePointerChecking()->getChecks())
    if (std::any_of(Loads, Loads + Count, [&](LLVMValueRef Load) {
          return covers(Info, Check.first, unwrap(Load)) || covers(Info, Check.second, unwrap(Load));
        }))
      Checks.push_back(Check);
  SCEVExpander Expander = expander(It.get<ScalarEvolutionAnalysis>());
  // The bounds of the accesses hold only if the predicate does.
  Value *Fails = Expander.expandCodeForPredicate(&Info.getPSE().getPredicate(), It.entry());
  Value *Overlaps = addRuntimeChecks(It.entry(), &It.L, Checks, Expander);
  return wrap(Overlaps ? IRBuilder<>(It.entry()).CreateOr(Overlaps, Fails) : Fails);
}

LLVMValueRef WhittleCopyLoop(WhittleHost *Host, LLVMBasicBlockRef Header) {
  HostLoop It(Host, Header);
  auto &Dominators = It.get<DominatorTreeAnalysis>();
  auto &Loops = It.get<LoopAnalysis>();
  BasicBlock *Fork = It.L.getLoopPreheader();
  BasicBlock *Preheader = SplitBlock(Fork, It.entry()->getIterator(), &Dominators, &Loops);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *, 8> Blocks;
  Loop *Copy = cloneLoopWithPreheader(Preheader, Fork, &It.L, Copies, ".wide", &Loops, &Dominators, Blocks);
  remapInstructionsInBlocks(Blocks, Copies);
  SmallVector<BasicBlock *, 2> Exits;
  It.L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (unsigned At = 0, End = Phi.getNumIncomingValues(); At < End; ++At) {
        Value *Own = Phi.getIncomingValue(At), *Copied = Copies.lookup(Own);
        Phi.addIncoming(Copied ? Copied : Own, cast<BasicBlock>(Copies[Phi.getIncomingBlock(At)]));
      }
  Instruction *Jump = Fork->getTerminator();
  IRBuilder<> Builder(Jump);
  Value *Branch = Builder.CreateCondBr(Builder.getTrue(), Preheader, Copy->getLoopPreheader());
  Jump->eraseFromParent();
  return wrap(Branch);
}
