// Copies a function's body, and puts such a copy back.
#include "clone.h"
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace whittle;

static void copyUseOrder(Function &From, ValueToValueMapTy &Map) {
  auto Copy = [&](Value &Original) {
    if (!Original.hasNUsesOrMore(2))
      return;
    SmallDenseMap<const Use *, unsigned, 8> Ranks;
    for (const Use &Old : Original.uses())
      if (auto *User = dyn_cast_or_null<Instruction>(Map.lookup(Old.getUser())))
        Ranks.try_emplace(&User->getOperandUse(Old.getOperandNo()), Ranks.size());
    Map[&Original]->sortUseList([&](const Use &A, const Use &B) { return Ranks.lookup(&A) < Ranks.lookup(&B); });
  };
  for_each(From.args(), Copy);
  for_each(From, Copy);
  for_each(instructions(From), Copy);
}

void whittle::cloneBody(Function &From, Function &To, ValueToValueMapTy &Map, ValueMaterializer *Globals) {
  for (Argument &Parameter : From.args())
    Map[&Parameter] = To.getArg(Parameter.getArgNo());
  for (BasicBlock &Block : From)
    Map[&Block] = CloneBasicBlock(&Block, Map, "", &To);
  ValueMapper Mapper(Map, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals, nullptr, Globals);
  // With shared IDs, a pass that promotes a slot of one body would edit the debug records of the other.
  DenseMap<DIAssignID *, DIAssignID *> Assignments;
  for (Instruction &I : instructions(To)) {
    at::remapAssignID(Assignments, I);
    Mapper.remapInstruction(I);
    Mapper.remapDbgRecordRange(From.getParent(), I.getDbgRecordRange());
  }
  copyUseOrder(From, Map);
}

LLVMModuleRef WhittleCloneInOrder(LLVMModuleRef Ref) {
  ValueToValueMapTy Map;
  std::unique_ptr<Module> Copy = CloneModule(*unwrap(Ref), Map);
  for (Function &F : *unwrap(Ref))
    if (!F.isDeclaration())
      copyUseOrder(F, Map);
  return wrap(Copy.release());
}

struct WhittleSnapshot {
  Function &Original;
  std::unique_ptr<Function> Copy;
  WeakTrackingVH Personality;
  // The operands that name a global. They hold poison meanwhile, and the handle follows a global that is replaced.
  std::vector<std::pair<Use *, WeakTrackingVH>> Parked;
  // Each block whose address is taken, and its copy.
  std::vector<std::pair<WeakVH, BasicBlock *>> Labels;
};

WhittleSnapshot *WhittleTakeSnapshot(LLVMValueRef Ref) {
  Function &F = *unwrap<Function>(Ref);
  auto *Snapshot = new WhittleSnapshot{F, nullptr, F.hasPersonalityFn() ? F.getPersonalityFn() : nullptr, {}, {}};
  Snapshot->Copy.reset(Function::Create(F.getFunctionType(), GlobalValue::InternalLinkage, F.getAddressSpace()));
  ValueToValueMapTy Map;
  for (BasicBlock &Block : F)
    if (BlockAddress *Address = BlockAddress::lookup(&Block))
      Map[Address] = Address;
  cloneBody(F, *Snapshot->Copy, Map);
  for (BasicBlock &Block : F)
    if (Block.hasAddressTaken())
      Snapshot->Labels.emplace_back(&Block, cast<BasicBlock>(Map[&Block]));
  for (Instruction &I : instructions(*Snapshot->Copy))
    for (Use &Operand : I.operands())
      if (isa<GlobalValue>(Operand)) {
        Snapshot->Parked.emplace_back(&Operand, Operand.get());
        Operand.set(PoisonValue::get(Operand->getType()));
      }
  return Snapshot;
}

void WhittleRestoreSnapshot(WhittleSnapshot *Snapshot) {
  Function &F = Snapshot->Original, &Copy = *Snapshot->Copy;
  BasicBlock *Entry = &Copy.getEntryBlock();
  // The blocks that go give up their names first, so that the copies get them back unchanged.
  for (BasicBlock &Block : F) {
    Block.setName("");
    for (Instruction &I : Block)
      I.setName("");
  }
  F.splice(F.end(), &Copy);
  for (auto &[Block, Restored] : Snapshot->Labels)
    if (Block)
      Block->replaceAllUsesWith(Restored);
  for (BasicBlock &Block : make_range(F.begin(), Entry->getIterator()))
    Block.dropAllReferences();
  F.erase(F.begin(), Entry->getIterator());
  for (Argument &Parameter : F.args()) {
    Copy.getArg(Parameter.getArgNo())->replaceAllUsesWith(&Parameter);
    Parameter.reverseUseList();
  }
  for (auto &[Operand, Global] : Snapshot->Parked)
    Operand->set(Global);
  F.setPersonalityFn(cast_or_null<Constant>(Snapshot->Personality));
}

void WhittleDisposeSnapshot(WhittleSnapshot *Snapshot) { delete Snapshot; }
