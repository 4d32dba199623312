// LLVM's analyses and target costs, and edits that change a type.
#include "support.h"
#include <llvm-c/Core.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopAccessAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;
using namespace whittle;

namespace {

constexpr auto Throughput = TargetTransformInfo::TCK_RecipThroughput;

template <typename Analysis> auto &result(WhittleHost *Host, LLVMValueRef F) {
  return Host->Analyses.getResult<Analysis>(*unwrap<Function>(F));
}

template <typename Analysis> auto &result(WhittleHost *Host, LLVMBasicBlockRef Block) {
  return Host->Analyses.getResult<Analysis>(*unwrap(Block)->getParent());
}

Loop *loopOf(WhittleHost *Host, LLVMBasicBlockRef Block) {
  return result<LoopAnalysis>(Host, Block).getLoopFor(unwrap(Block));
}

LLVMBasicBlockRef headerOf(const Loop *L) { return L ? wrap(L->getHeader()) : nullptr; }

void store(const APInt &Bound, uint64_t Words[2]) {
  APInt Fitted = Bound.getBitWidth() > 128 ? Bound.truncSSat(128) : Bound.sext(128);
  std::copy_n(Fitted.getRawData(), 2, Words);
}

int64_t number(InstructionCost Cost) { return Cost.isValid() ? wholeCost(Cost) : -1; }

unsigned opcodeNamed(WhittleText Name) {
  unsigned Opcode = Instruction::BinaryOpsBegin;
  while (Opcode < Instruction::CastOpsEnd && view(Name) != Instruction::getOpcodeName(Opcode))
    ++Opcode;
  return Opcode;
}

} // namespace

WhittleBounds WhittleGetBounds(WhittleHost *Host, LLVMValueRef F, LLVMValueRef Ref, LLVMValueRef Place) {
  const Value *V = unwrap(Ref);
  const DataLayout &Layout = unwrap<Function>(F)->getParent()->getDataLayout();
  SimplifyQuery Query(Layout);
  if (Place) {
    Query.CxtI = unwrap<Instruction>(Place);
    Query.DT = &result<DominatorTreeAnalysis>(Host, F);
    Query.AC = &result<AssumptionAnalysis>(Host, F);
  }
  KnownBits Known = WithCache<const Value *>(V).getKnownBits(Query);
  if (Known.hasConflict())
    Known.resetAll();
  ConstantRange Range = signedRange(V, Layout).intersectWith(ConstantRange::fromKnownBits(Known, true), ConstantRange::Signed);
  if (Range.isEmptySet())
    Range = ConstantRange::getFull(Known.getBitWidth());
  WhittleBounds Bounds{{}, {}, Range.getActiveBits(), ComputeMaxSignificantBits(V, Layout)};
  store(Range.getSignedMin(), Bounds.Least);
  store(Range.getSignedMax(), Bounds.Greatest);
  return Bounds;
}

LLVMBasicBlockRef WhittleGetImmediateDominator(WhittleHost *Host, LLVMBasicBlockRef Block) {
  const DomTreeNode *Node = result<DominatorTreeAnalysis>(Host, Block).getNode(unwrap(Block));
  return Node && Node->getIDom() ? wrap(Node->getIDom()->getBlock()) : nullptr;
}

LLVMBasicBlockRef WhittleGetLoopHeader(WhittleHost *Host, LLVMBasicBlockRef Block) {
  return headerOf(loopOf(Host, Block));
}

LLVMBasicBlockRef WhittleGetOuterLoopHeader(WhittleHost *Host, LLVMBasicBlockRef Header) {
  return headerOf(loopOf(Host, Header)->getParentLoop());
}

uint64_t WhittleGetMaxBackedgeCount(WhittleHost *Host, LLVMBasicBlockRef Header) {
  auto &Evolution = result<ScalarEvolutionAnalysis>(Host, Header);
  auto *Count = dyn_cast<SCEVConstant>(Evolution.getConstantMaxBackedgeTakenCount(loopOf(Host, Header)));
  return Count ? Count->getAPInt().getLimitedValue() : UINT64_MAX;
}

bool WhittleIsCountedLoop(WhittleHost *Host, LLVMBasicBlockRef Header) {
  PredicatedScalarEvolution Evolution(result<ScalarEvolutionAnalysis>(Host, Header), *loopOf(Host, Header));
  return !isa<SCEVCouldNotCompute>(Evolution.getBackedgeTakenCount());
}

bool WhittleIsAffine(WhittleHost *Host, LLVMBasicBlockRef Header, LLVMValueRef Value, int64_t *Step) {
  auto &Evolution = result<ScalarEvolutionAnalysis>(Host, Header);
  Loop *L = loopOf(Host, Header);
  *Step = 0;
  if (Evolution.isLoopInvariant(Evolution.getSCEV(unwrap(Value)), L))
    return true;
  const SCEVAddRecExpr *Steps = PredicatedScalarEvolution(Evolution, *L).getAsAddRec(unwrap(Value));
  if (!Steps || !Steps->isAffine())
    return false;
  auto *Constant = dyn_cast<SCEVConstant>(Steps->getStepRecurrence(Evolution));
  *Step = Constant ? Constant->getAPInt().trySExtValue().value_or(INT64_MIN) : INT64_MIN;
  return true;
}

bool WhittleHasVectorizableMemory(WhittleHost *Host, LLVMBasicBlockRef Header) {
  return result<LoopAccessAnalysis>(Host, Header).getInfo(*loopOf(Host, Header)).canVectorizeMemory();
}

bool WhittleIsVectorizationDisabled(WhittleHost *Host, LLVMBasicBlockRef Header) {
  const Loop *L = loopOf(Host, Header);
  return hasVectorizeTransformation(L) & TM_Disable || getOptionalIntLoopAttribute(L, "llvm.loop.vectorize.width") == 1;
}

bool WhittleIsVectorizableCall(LLVMValueRef Call) {
  auto *Intrinsic = dyn_cast<IntrinsicInst>(unwrap(Call));
  return Intrinsic && (isTriviallyVectorizable(Intrinsic->getIntrinsicID()) || Intrinsic->isAssumeLikeIntrinsic());
}

void WhittleKeepOnlyCfgAnalyses(WhittleHost *Host, LLVMValueRef F) {
  Host->Analyses.invalidate(*unwrap<Function>(F), PreservedAnalyses::allInSet<CFGAnalyses>());
}

bool WhittleIsLegalInteger(LLVMModuleRef M, unsigned Width) { return unwrap(M)->getDataLayout().isLegalInteger(Width); }

unsigned WhittleGetScalarBits(LLVMModuleRef M, LLVMTypeRef Type) {
  return unwrap(M)->getDataLayout().getTypeSizeInBits(unwrap(Type)->getScalarType()).getKnownMinValue();
}

unsigned WhittleGetVectorRegisterBits(WhittleHost *Host, LLVMValueRef F) {
  auto &Target = result<TargetIRAnalysis>(Host, F);
  if (!Target.getNumberOfRegisters(Target.getRegisterClassForType(/*Vector=*/true)))
    return 0;
  return Target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getKnownMinValue();
}

int64_t WhittleGetBinaryCost(WhittleHost *Host, LLVMValueRef F, WhittleText Opcode, LLVMTypeRef Type,
                             WhittleOperandKind Right) {
  TargetTransformInfo::OperandValueInfo Info;
  if (Right != WhittleOperandVariable)
    Info.Kind = TargetTransformInfo::OK_UniformConstantValue;
  if (Right == WhittleOperandPowerOfTwo)
    Info.Properties = TargetTransformInfo::OP_PowerOf2;
  auto &Target = result<TargetIRAnalysis>(Host, F);
  return number(Target.getArithmeticInstrCost(opcodeNamed(Opcode), unwrap(Type), Throughput, {}, Info));
}

int64_t WhittleGetCastCost(WhittleHost *Host, LLVMValueRef F, WhittleText Opcode, LLVMTypeRef From, LLVMTypeRef To,
                           bool OfLoad) {
  auto Hint = OfLoad ? TargetTransformInfo::CastContextHint::Normal : TargetTransformInfo::CastContextHint::None;
  auto &Target = result<TargetIRAnalysis>(Host, F);
  return number(Target.getCastInstrCost(opcodeNamed(Opcode), unwrap(To), unwrap(From), Hint, Throughput));
}

int64_t WhittleGetCompareCost(WhittleHost *Host, LLVMValueRef F, unsigned Predicate, LLVMTypeRef Ref) {
  Type *Ty = unwrap(Ref);
  return number(result<TargetIRAnalysis>(Host, F).getCmpSelInstrCost(
      Instruction::ICmp, Ty, CmpInst::makeCmpResultType(Ty), CmpInst::Predicate(Predicate), Throughput));
}

int64_t WhittleGetSelectCost(WhittleHost *Host, LLVMValueRef F, LLVMTypeRef Ref) {
  Type *Ty = unwrap(Ref);
  return number(result<TargetIRAnalysis>(Host, F).getCmpSelInstrCost(
      Instruction::Select, Ty, CmpInst::makeCmpResultType(Ty), CmpInst::ICMP_SGT, Throughput));
}

int64_t WhittleGetIntrinsicCost(WhittleHost *Host, LLVMValueRef F, WhittleText Name, LLVMTypeRef Type) {
  Intrinsic::ID Id = LLVMLookupIntrinsicID(Name.Data, Name.Size);
  FunctionType *Signature = Intrinsic::getType(unwrap(Type)->getContext(), Id, {unwrap(Type)});
  IntrinsicCostAttributes Call(Id, Signature->getReturnType(), Signature->params());
  return number(result<TargetIRAnalysis>(Host, F).getIntrinsicInstrCost(Call, Throughput));
}

LLVMValueRef WhittleBuildShuffleLike(LLVMBuilderRef Builder, LLVMValueRef Left, LLVMValueRef Right, LLVMValueRef Like) {
  ArrayRef<int> Mask = unwrap<ShuffleVectorInst>(Like)->getShuffleMask();
  return wrap(unwrap(Builder)->CreateShuffleVector(unwrap(Left), unwrap(Right), Mask));
}

void WhittleTruncateSwitch(LLVMValueRef Ref, LLVMValueRef Condition) {
  SwitchInst *Switch = unwrap<SwitchInst>(Ref);
  Switch->setCondition(unwrap(Condition));
  unsigned Width = unwrap(Condition)->getType()->getIntegerBitWidth();
  for (auto Case : Switch->cases())
    Case.setValue(ConstantInt::get(Switch->getContext(), Case.getCaseValue()->getValue().trunc(Width)));
}

void WhittleSalvageDebugValues(LLVMValueRef Inst) { salvageDebugInfo(*unwrap<Instruction>(Inst)); }

void WhittleDropDebugValues(LLVMValueRef Inst) { replaceDbgUsesWithUndef(unwrap<Instruction>(Inst)); }
