// General queries and edits that the C API lacks.
#include "support.h"
#include <llvm-c/Core.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace whittle;

uint32_t WhittleGetFlags(LLVMValueRef Ref) {
  const Instruction *I = unwrap<Instruction>(Ref);
  auto Bit = [](bool On, WhittleFlag Flag) { return On ? uint32_t(Flag) : 0; };
  uint32_t FastMath = isa<FPMathOperator>(I) ? LLVMGetFastMathFlags(Ref) << WhittleFlagFastMathShift : 0;
  if (isa<OverflowingBinaryOperator, TruncInst>(I))
    return Bit(I->hasNoSignedWrap(), WhittleFlagNsw) | Bit(I->hasNoUnsignedWrap(), WhittleFlagNuw);
  if (isa<PossiblyExactOperator>(I))
    return Bit(I->isExact(), WhittleFlagExact);
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(I))
    return Bit(Or->isDisjoint(), WhittleFlagDisjoint);
  if (isa<PossiblyNonNegInst>(I))
    return Bit(I->hasNonNeg(), WhittleFlagNonNegative) | FastMath;
  if (auto *Compare = dyn_cast<ICmpInst>(I))
    return Bit(hasSameSign(*Compare), WhittleFlagSameSign);
  if (auto *Gep = dyn_cast<GetElementPtrInst>(I))
    return Bit(Gep->isInBounds(), WhittleFlagInBounds) | Bit(Gep->hasNoUnsignedSignedWrap(), WhittleFlagNusw) |
           Bit(Gep->hasNoUnsignedWrap(), WhittleFlagNuw);
  return FastMath;
}

void WhittleSetFlags(LLVMValueRef Ref, uint32_t Flags) {
  Instruction *I = unwrap<Instruction>(Ref);
  if (isa<OverflowingBinaryOperator, TruncInst>(I)) {
    I->setHasNoSignedWrap(Flags & WhittleFlagNsw);
    I->setHasNoUnsignedWrap(Flags & WhittleFlagNuw);
  } else if (isa<PossiblyExactOperator>(I)) {
    I->setIsExact(Flags & WhittleFlagExact);
  } else if (auto *Or = dyn_cast<PossiblyDisjointInst>(I)) {
    Or->setIsDisjoint(Flags & WhittleFlagDisjoint);
  } else if (isa<PossiblyNonNegInst>(I)) {
    I->setNonNeg(Flags & WhittleFlagNonNegative);
  } else if (auto *Compare = dyn_cast<ICmpInst>(I)) {
    setSameSign(*Compare, Flags & WhittleFlagSameSign);
  } else if (auto *Gep = dyn_cast<GetElementPtrInst>(I)) {
    auto Only = [Flags](WhittleFlag Flag, GEPNoWrapFlags Set) { return Flags & Flag ? Set : GEPNoWrapFlags::none(); };
    Gep->setNoWrapFlags(Only(WhittleFlagInBounds, GEPNoWrapFlags::inBounds()) |
                        Only(WhittleFlagNusw, GEPNoWrapFlags::noUnsignedSignedWrap()) |
                        Only(WhittleFlagNuw, GEPNoWrapFlags::noUnsignedWrap()));
  }
  // A uitofp may have these as well as nneg.
  if (isa<FPMathOperator>(I)) {
    // The C API can only add these flags.
    I->copyFastMathFlags(FastMathFlags());
    LLVMSetFastMathFlags(Ref, Flags >> WhittleFlagFastMathShift);
  }
}

uint32_t WhittleGetEffects(LLVMValueRef Ref) {
  const Instruction *I = unwrap<Instruction>(Ref);
  auto *Call = dyn_cast<CallBase>(I);
  bool Throws = Call ? !Call->doesNotThrow() : I->mayThrow();
  return I->mayReadFromMemory() * WhittleEffectReads | I->mayWriteToMemory() * WhittleEffectWrites |
         Throws * WhittleEffectThrows | !I->willReturn() * WhittleEffectMayNotReturn;
}

bool WhittleIsSpeculatable(LLVMValueRef Inst) { return isSafeToSpeculativelyExecute(unwrap<Instruction>(Inst)); }

bool WhittleIsCommutative(LLVMValueRef Ref) {
  const Instruction *I = unwrap<Instruction>(Ref);
  auto *Compare = dyn_cast<CmpInst>(I);
  return Compare ? Compare->isCommutative() : I->isCommutative();
}

bool WhittleIsStaticAlloca(LLVMValueRef Alloca) { return unwrap<AllocaInst>(Alloca)->isStaticAlloca(); }

bool WhittleIsSpecialAlloca(LLVMValueRef Ref) {
  const AllocaInst *Alloca = unwrap<AllocaInst>(Ref);
  return Alloca->isSwiftError() || Alloca->isUsedWithInAlloca();
}

bool WhittleIsElementwise(LLVMValueRef Update) { return isElementwise(*unwrap<AtomicRMWInst>(Update)); }

void WhittleGetModuleAssembly(LLVMModuleRef M, WhittleSink Text) { write(Text, assemblyOf(*unwrap(M))); }

void WhittleSwapOperands(LLVMValueRef Ref) {
  Instruction *I = unwrap<Instruction>(Ref);
  if (auto *Compare = dyn_cast<CmpInst>(I))
    return Compare->swapOperands();
  I->getOperandUse(0).swap(I->getOperandUse(1));
  if (auto *Call = dyn_cast<CallBase>(I)) {
    AttributeList Old = Call->getAttributes();
    SmallVector<AttributeSet> Arguments;
    for (unsigned At = 0; At < Call->arg_size(); ++At)
      Arguments.push_back(Old.getParamAttrs(At < 2 ? 1 - At : At));
    Call->setAttributes(AttributeList::get(I->getContext(), Old.getFnAttrs(), Old.getRetAttrs(), Arguments));
  }
}

bool WhittleIsStructIndex(LLVMValueRef Gep, unsigned Operand) {
  return Operand > 0 && std::next(gep_type_begin(unwrap<GetElementPtrInst>(Gep)), Operand - 1).isStruct();
}

void WhittleGetSyncScopeName(LLVMValueRef Inst, WhittleSink Name) {
  SmallVector<StringRef> Names;
  unwrap(Inst)->getContext().getSyncScopeNames(Names);
  write(Name, Names[getAtomicSyncScopeID(unwrap<Instruction>(Inst)).value_or(SyncScope::System)]);
}

LLVMValueRef WhittleGetCaseValue(LLVMValueRef Switch, unsigned Case) {
  return wrap((unwrap<SwitchInst>(Switch)->case_begin() + Case)->getCaseValue());
}

unsigned WhittleGetUseIndex(LLVMUseRef Use) { return unwrap(Use)->getOperandNo(); }

void WhittleMoveInstruction(LLVMValueRef Ref, LLVMBasicBlockRef BlockRef, LLVMValueRef Before) {
  Instruction *I = unwrap<Instruction>(Ref);
  BasicBlock *Block = unwrap(BlockRef);
  BasicBlock::iterator Place = Before ? unwrap<Instruction>(Before)->getIterator() : Block->end();
  // No debug record may stand before a phi.
  Place.setHeadBit(isa<PHINode>(I));
  if (I->getParent())
    I->moveBefore(*Block, Place);
  else
    I->insertInto(Block, Place);
}

void WhittleSetIncoming(LLVMValueRef Ref, LLVMValueRef const *Values, LLVMBasicBlockRef const *Blocks, size_t Count) {
  PHINode *Phi = unwrap<PHINode>(Ref);
  Phi->removeIncomingValueIf([](unsigned) { return true; }, /*DeletePHIIfEmpty=*/false);
  for (size_t At = 0; At < Count; ++At)
    Phi->addIncoming(unwrap(Values[At]), unwrap(Blocks[At]));
}

void WhittleTakeName(LLVMValueRef To, LLVMValueRef From) { unwrap(To)->takeName(unwrap(From)); }

bool WhittleHasAddressTaken(LLVMBasicBlockRef Block) { return unwrap(Block)->hasAddressTaken(); }

bool WhittleIsInterposable(LLVMValueRef Global) { return unwrap<GlobalValue>(Global)->isInterposable(); }

bool WhittleIsDsoLocal(LLVMValueRef Global) { return unwrap<GlobalValue>(Global)->isDSOLocal(); }

void WhittleGetConstantBits(LLVMValueRef Ref, uint64_t Words[2]) {
  auto *Integer = dyn_cast<ConstantInt>(unwrap(Ref));
  APInt Bits = Integer ? Integer->getValue() : unwrap<ConstantFP>(Ref)->getValue().bitcastToAPInt();
  Words[0] = Bits.getRawData()[0];
  Words[1] = Bits.getNumWords() > 1 ? Bits.getRawData()[1] : 0;
}

LLVMValueRef WhittleGetSplatValue(LLVMValueRef Ref) { return wrap(unwrap<Constant>(Ref)->getSplatValue()); }

LLVMValueRef WhittleGetInteger(LLVMTypeRef Ref, const uint64_t Words[2], bool Signed) {
  APInt Bits(128, ArrayRef(Words, 2));
  unsigned Width = unwrap(Ref)->getScalarSizeInBits();
  return wrap(ConstantInt::get(unwrap(Ref), Signed ? Bits.sextOrTrunc(Width) : Bits.zextOrTrunc(Width)));
}

WhittleText WhittleGetIntrinsicName(unsigned Id) { return text(Intrinsic::getBaseName(Id)); }

WhittleText WhittleGetAttributeName(LLVMAttributeRef Ref) {
  Attribute A = unwrap(Ref);
  return text(A.isStringAttribute() ? A.getKindAsString() : Attribute::getNameFromAttrKind(A.getKindAsEnum()));
}

void WhittlePrintAttribute(LLVMAttributeRef Ref, WhittleSink Text) { write(Text, unwrap(Ref).getAsString()); }

const void *WhittleGetAttributeListId(LLVMValueRef Ref) {
  auto *F = dyn_cast<Function>(unwrap(Ref));
  return (F ? F->getAttributes() : unwrap<CallBase>(Ref)->getAttributes()).getRawPointer();
}

void WhittleGetMetadataKindName(LLVMContextRef Context, unsigned Kind, WhittleSink Name) {
  SmallVector<StringRef, 64> Names;
  unwrap(Context)->getMDKindNames(Names);
  write(Name, Names[Kind]);
}

bool WhittleHasMetadata(LLVMValueRef Inst, const unsigned *Kinds, size_t Count) {
  SmallVector<std::pair<unsigned, MDNode *>, 8> Attached;
  unwrap<Instruction>(Inst)->getAllMetadataOtherThanDebugLoc(Attached);
  return any_of(Attached, [&](const auto &Entry) { return is_contained(ArrayRef(Kinds, Count), Entry.first); });
}

void WhittleSetMetadata(LLVMValueRef Holder, unsigned Kind, LLVMMetadataRef Ref) {
  auto *Node = cast_or_null<MDNode>(unwrap(Ref));
  if (auto *I = dyn_cast<Instruction>(unwrap(Holder)))
    I->setMetadata(Kind, Node);
  else
    unwrap<GlobalObject>(Holder)->setMetadata(Kind, Node);
}

LLVMBasicBlockRef WhittleSplitBefore(LLVMValueRef Ref) {
  Instruction *Inst = unwrap<Instruction>(Ref);
  BasicBlock::iterator At = Inst->getIterator();
  // Takes the debug records before Inst along.
  At.setHeadBit(true);
  return wrap(Inst->getParent()->splitBasicBlock(At));
}
