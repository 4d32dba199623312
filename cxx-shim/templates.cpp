// One copy of each distinct instruction, with holes for the operands that print as a name.
#include "support.h"
#include <llvm/IR/Constants.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;
using namespace whittle;

struct WhittleTemplates {
  Function &Holder;
  std::string Prefix;
  // By a 128-bit hash of the key, since a look at the key itself would miss the cache.
  DenseMap<std::pair<uint64_t, uint64_t>, uint32_t> Numbers;
  DenseMap<std::pair<Type *, unsigned>, Value *> Holes;
  SmallVector<uint64_t> Key;
  SmallVector<LLVMValueRef> Fillings;

  WhittleTemplates(Function &Holder, StringRef Prefix) : Holder(Holder), Prefix(Prefix) {
    BasicBlock::Create(Holder.getContext(), "holes", &Holder);
  }

  // LLVM numbers the metadata operands of a call only if it sees that the callee is an intrinsic.
  static bool isHole(const Value *Operand) {
    auto *F = dyn_cast<Function>(Operand);
    return F ? !F->isIntrinsic() : isa<Instruction, Argument, BasicBlock, GlobalValue>(Operand);
  }

  std::string nameOfHole(unsigned Number) { return Prefix + std::to_string(Number) + "."; }

  Value *hole(Type *Ty, unsigned Number) {
    Value *&Hole = Holes[{Ty, Number}];
    BasicBlock &First = Holder.getEntryBlock();
    if (!Hole && Ty->isLabelTy())
      Hole = BasicBlock::Create(Holder.getContext(), nameOfHole(Number), &Holder, First.getNextNode());
    else if (!Hole)
      Hole = new FreezeInst(PoisonValue::get(Ty), nameOfHole(Number), &First);
    return Hole;
  }

  void add(const Instruction &I) {
    Instruction *Copy = I.clone();
    BasicBlock *Own = BasicBlock::Create(Holder.getContext(), "", &Holder);
    Copy->insertInto(Own, Own->end());
    if (!I.getType()->isVoidTy())
      Copy->setName(nameOfHole(0));
    unsigned Number = 0;
    for (Use &Operand : Copy->operands())
      if (isHole(Operand))
        Operand = hole(Operand->getType(), ++Number);
    if (auto *Phi = dyn_cast<PHINode>(Copy))
      for (unsigned At = 0; At < Phi->getNumIncomingValues(); ++At)
        Phi->setIncomingBlock(At, cast<BasicBlock>(hole(Type::getLabelTy(I.getContext()), ++Number)));
  }

  WhittleTemplateUse find(const Instruction &I) {
    Key.clear();
    Fillings.clear();
    describeOperation(I, Key);
    for (const Value *Operand : I.operand_values()) {
      bool IsHole = isHole(Operand);
      Key.push_back(IsHole ? (uint64_t)Operand->getType() : (uint64_t)Operand);
      if (IsHole)
        Fillings.push_back(wrap(Operand));
    }
    if (auto *Phi = dyn_cast<PHINode>(&I))
      for (const BasicBlock *Source : Phi->blocks())
        Fillings.push_back(wrap(static_cast<const Value *>(Source)));
    XXH128_hash_t Hash = xxh3_128bits({reinterpret_cast<const uint8_t *>(Key.data()), Key.size_in_bytes()});
    auto [Entry, IsNew] = Numbers.try_emplace({Hash.low64, Hash.high64}, Numbers.size());
    if (IsNew)
      add(I);
    return {Entry->second, Fillings.data(), Fillings.size()};
  }
};

WhittleTemplates *WhittleCreateTemplates(LLVMValueRef Holder, WhittleText Prefix) {
  return new WhittleTemplates(*unwrap<Function>(Holder), view(Prefix));
}

void WhittleDisposeTemplates(WhittleTemplates *Templates) { delete Templates; }

WhittleTemplateUse WhittleFindTemplate(WhittleTemplates *Templates, LLVMValueRef Inst) {
  return Templates->find(*unwrap<Instruction>(Inst));
}

void WhittleEmptyBody(LLVMValueRef Ref) {
  Function &F = *unwrap<Function>(Ref);
  for (BasicBlock &Block : F)
    Block.dropAllReferences();
  F.erase(F.begin(), F.end());
  new UnreachableInst(F.getContext(), BasicBlock::Create(F.getContext(), "", &F));
}
