// Control flow, profiles and debug info of whole function bodies.
#include "support.h"
#include <llvm/ADT/SmallString.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace whittle;

void WhittleGetDominance(LLVMValueRef Ref, WhittleDominance *Blocks) {
  Function &F = *unwrap<Function>(Ref);
  DominatorTree Dominators(F);
  Dominators.updateDFSNumbers();
  for (const BasicBlock &Block : F) {
    const DomTreeNode *Node = Dominators.getNode(&Block);
    *Blocks++ = Node ? WhittleDominance{Node->getDFSNumIn(), Node->getDFSNumOut()} : WhittleDominance{};
  }
}

WhittleHeat WhittleGetProfiledHeat(WhittleHost *Host, LLVMValueRef Ref) {
  Function &F = *unwrap<Function>(Ref);
  if (!F.getEntryCount())
    return WhittleHeatUnknown;
  ProfileSummaryInfo Summary(*F.getParent());
  // A module pass may have changed F since its analyses were made.
  WhittleForgetAnalyses(Host, Ref);
  BlockFrequencyInfo &Frequencies = Host->Analyses.getResult<BlockFrequencyAnalysis>(F);
  if (Summary.isFunctionHotInCallGraph(&F, Frequencies))
    return WhittleHeatHot;
  return Summary.isFunctionColdInCallGraph(&F, Frequencies) ? WhittleHeatCold : WhittleHeatUnknown;
}

uint64_t WhittleGetStaticAllocaBytes(LLVMValueRef Ref) {
  const AllocaInst *Alloca = unwrap<AllocaInst>(Ref);
  std::optional<TypeSize> Size = Alloca->getAllocationSize(Alloca->getDataLayout());
  return Size && !Size->isScalable() ? Size->getFixedValue() : UINT64_MAX;
}

size_t WhittleCountComdatMembers(LLVMComdatRef Comdat) { return unwrap(Comdat)->getUsers().size(); }

void WhittleClearBody(LLVMValueRef Ref) {
  Function &F = *unwrap<Function>(Ref);
  for (BasicBlock &Block : F)
    Block.dropAllReferences();
  F.erase(F.begin(), F.end());
  F.setPersonalityFn(nullptr);
}

void WhittleMergeIntoPredecessor(LLVMBasicBlockRef Block) { MergeBlockIntoPredecessor(unwrap(Block)); }

void WhittleChangeInvokeToCall(LLVMValueRef Invoke) { changeToCall(unwrap<InvokeInst>(Invoke)); }

void WhittleReplaceWithAlias(LLVMValueRef Ref, LLVMValueRef Target) {
  Function *F = unwrap<Function>(Ref);
  GlobalAlias *Alias = GlobalAlias::create(F->getLinkage(), "", unwrap<Function>(Target));
  Alias->setVisibility(F->getVisibility());
  Alias->setUnnamedAddr(F->getUnnamedAddr());
  Alias->setDLLStorageClass(F->getDLLStorageClass());
  Alias->setDSOLocal(F->isDSOLocal());
  Alias->takeName(F);
  F->replaceAllUsesWith(Alias);
}

LLVMValueRef WhittleAddPrivateAlias(LLVMValueRef Ref) {
  Function *F = unwrap<Function>(Ref);
  return wrap(GlobalAlias::create(GlobalValue::PrivateLinkage, F->getName() + ".local", F));
}

void WhittlePrintAlone(LLVMValueRef Ref, LLVMValueRef const *Globals, size_t Count, WhittleSink Sink) {
  Function &F = *unwrap<Function>(Ref);
  Module Scratch("", F.getContext());
  ValueToValueMapTy Map;
  for (LLVMValueRef Used : ArrayRef(Globals, Count)) {
    GlobalValue *Global = unwrap<GlobalValue>(Used);
    Map[Global] = new GlobalVariable(Scratch, Type::getInt8Ty(F.getContext()), false, GlobalValue::ExternalLinkage,
                                     nullptr, Global->getName(), nullptr, Global->getThreadLocalMode(),
                                     Global->getAddressSpace());
  }
  Function *Copy = Function::Create(F.getFunctionType(), GlobalValue::ExternalLinkage, F.getAddressSpace(), "", &Scratch);
  Copy->copyAttributesFrom(&F);
  Map[&F] = Copy;
  for (Argument &Parameter : F.args())
    Map[&Parameter] = Copy->getArg(Parameter.getArgNo());
  for (BasicBlock &Block : F)
    Map[&Block] = CloneBasicBlock(&Block, Map, "", Copy);
  for (BasicBlock &Block : *Copy) {
    Block.setName("");
    for (Instruction &I : Block) {
      I.setName("");
      I.setDebugLoc({});
      I.dropDbgRecords();
      RemapInstruction(&I, Map, RF_NoModuleLevelChanges);
    }
  }
  std::string Text;
  raw_string_ostream(Text) << Scratch;
  write(Sink, Text);
}

void WhittlePrintInstructions(LLVMValueRef const *Insts, size_t Count, WhittleSink Sink) {
  ModuleSlotTracker Slots(unwrap<Instruction>(Insts[0])->getModule(), /*ShouldInitializeAllMetadata=*/false);
  std::string Text;
  raw_string_ostream Stream(Text);
  for (LLVMValueRef Inst : ArrayRef(Insts, Count)) {
    unwrap(Inst)->print(Stream, Slots);
    Stream << '\0';
  }
  write(Sink, Text);
}

bool WhittleAddSubprogram(LLVMValueRef Ref, LLVMValueRef Like, WhittleText Suffix) {
  Function &F = *unwrap<Function>(Ref);
  DISubprogram *Model = unwrap<Function>(Like)->getSubprogram();
  if (!Model)
    return false;
  DIBuilder Builder(*F.getParent(), /*AllowUnresolved=*/false, Model->getUnit());
  std::string Name = (Model->getName() + view(Suffix)).str();
  std::string LinkageName = Model->getLinkageName().empty() ? "" : (Model->getLinkageName() + view(Suffix)).str();
  DISubprogram *Own = Builder.createFunction(
      Model->getFile(), Name, LinkageName, Model->getFile(), Model->getLine(),
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({})), Model->getScopeLine(),
      DINode::FlagArtificial | (Model->getFlags() & DINode::FlagAllCallsDescribed),
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized | DISubprogram::SPFlagLocalToUnit);
  Builder.finalizeSubprogram(Own);
  F.setSubprogram(Own);
  return true;
}

bool WhittleLocateLike(LLVMValueRef Ref, LLVMValueRef Original) {
  Instruction *I = unwrap<Instruction>(Ref);
  DISubprogram *Own = I->getFunction()->getSubprogram();
  I->setDebugLoc({});
  const DILocation *Innermost = unwrap<Instruction>(Original)->getDebugLoc().get();
  if (!Own || !Innermost || Innermost->getLine() == 0)
    return false;
  SmallVector<const DILocation *> Inlined;
  for (const DILocation *Frame = Innermost; Frame; Frame = Frame->getInlinedAt())
    Inlined.push_back(Frame);
  const DILocation *Outermost = Inlined.pop_back_val();
  DILocalScope *Scope = Own;
  if (Outermost->getFile() != Own->getFile())
    Scope = DILexicalBlockFile::get(I->getContext(), Own, Outermost->getFile(), 0);
  DILocation *Location = DILocation::get(I->getContext(), Outermost->getLine(), Outermost->getColumn(), Scope);
  for (const DILocation *Frame : reverse(Inlined))
    Location = DILocation::get(I->getContext(), Frame->getLine(), Frame->getColumn(), Frame->getScope(), Location);
  I->setDebugLoc(Location);
  return true;
}

void WhittleFillLocations(LLVMValueRef Ref) {
  Function &F = *unwrap<Function>(Ref);
  DISubprogram *Own = F.getSubprogram();
  if (!Own)
    return;
  auto HasLine = [](const Instruction &I) { return I.getDebugLoc() && I.getDebugLoc().getLine() != 0; };
  DebugLoc Nearest = DILocation::get(F.getContext(), Own->getScopeLine(), 0, Own);
  for (BasicBlock &Block : F) {
    if (auto First = find_if(Block, HasLine); First != Block.end())
      Nearest = First->getDebugLoc();
    for (Instruction &I : Block) {
      if (HasLine(I))
        Nearest = I.getDebugLoc();
      else if (!isa<AllocaInst>(I))
        I.setDebugLoc(Nearest);
    }
  }
}

void WhittleEnsureLocation(LLVMValueRef Ref) {
  Instruction *I = unwrap<Instruction>(Ref);
  if (DISubprogram *Own = I->getFunction()->getSubprogram(); Own && !I->getDebugLoc())
    I->setDebugLoc(DILocation::get(I->getContext(), Own->getScopeLine(), 0, Own));
}

unsigned WhittleGetSourceLine(LLVMValueRef Inst, WhittleSink Path) {
  const DILocation *Location = unwrap<Instruction>(Inst)->getDebugLoc().get();
  if (!Location)
    return 0;
  while (Location->getInlinedAt())
    Location = Location->getInlinedAt();
  SmallString<128> Full(sys::path::is_absolute(Location->getFilename()) ? "" : Location->getDirectory());
  sys::path::append(Full, Location->getFilename());
  write(Path, Full);
  return Location->getLine();
}

void WhittleRetireDebugRecords(LLVMValueRef From, LLVMValueRef Before) {
  Instruction *Place = unwrap<Instruction>(Before);
  for (DbgRecord &Record : make_early_inc_range(unwrap<Instruction>(From)->getDbgRecordRange())) {
    auto *Variable = dyn_cast<DbgVariableRecord>(&Record);
    if (!Variable) {
      Record.eraseFromParent();
      continue;
    }
    if (!Variable->isDbgDeclare())
      Variable->setKillLocation();
    Record.removeFromParent();
    Place->getParent()->insertDbgRecordBefore(&Record, Place->getIterator());
  }
}
