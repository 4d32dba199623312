// Edits that take IR apart, and reading and writing it exactly.
#include "support.h"
#include <llvm/ADT/SetVector.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;
using namespace whittle;

namespace {

template <typename Pointer> void writePointer(WhittleSink Sink, Pointer Element) {
  write(Sink, {reinterpret_cast<const char *>(&Element), sizeof(Element)});
}

// Calls Visit if the value is of one of the classes.
template <typename... Classes, typename Visitor> bool ifAnyOf(Value *V, Visitor Visit) {
  return ((isa<Classes>(V) && Visit(*cast<Classes>(V))) || ...);
}

template <typename Visitor> bool ifAccess(Value *V, Visitor Visit) {
  return ifAnyOf<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(V, Visit);
}

} // namespace

bool WhittleHasPart(LLVMValueRef Ref, WhittlePart Part) {
  Value *V = unwrap(Ref);
  auto *G = dyn_cast<GlobalValue>(V);
  auto *F = dyn_cast<Function>(V);
  auto *I = dyn_cast<Instruction>(V);
  switch (Part) {
  case WhittlePartDefinition:
    return isa<Function, GlobalVariable>(V) && !G->isDeclaration();
  case WhittlePartDsoLocal:
    return G && G->isDSOLocal() && !G->isImplicitDSOLocal();
  case WhittlePartDllStorage:
    return G && G->getDLLStorageClass() != GlobalValue::DefaultStorageClass;
  case WhittlePartThreadLocal:
    return G && G->isThreadLocal();
  case WhittlePartPartition:
    return G && G->hasPartition();
  case WhittlePartAlignment:
    return ifAnyOf<Function, GlobalVariable>(V, [](auto &Object) { return Object.getAlign().has_value(); });
  case WhittlePartPersonality:
    return F && F->hasPersonalityFn();
  case WhittlePartPrefixData:
    return F && F->hasPrefixData();
  case WhittlePartPrologueData:
    return F && F->hasPrologueData();
  case WhittlePartCollector:
    return F && F->hasGC();
  case WhittlePartVolatile:
    return ifAccess(V, [](auto &Access) { return Access.isVolatile(); });
  case WhittlePartAtomic:
    return isa<LoadInst, StoreInst>(V) && I->isAtomic();
  case WhittlePartSyncScope:
    return I && getAtomicSyncScopeID(I).value_or(SyncScope::System) != SyncScope::System;
  case WhittlePartLocation:
    return I && I->getDebugLoc();
  case WhittlePartDebugRecords:
    return I && I->hasDbgRecords();
  }
  return false;
}

void WhittleRemovePart(LLVMValueRef Ref, WhittlePart Part) {
  Value *V = unwrap(Ref);
  auto *G = dyn_cast<GlobalValue>(V);
  auto *F = dyn_cast<Function>(V);
  auto *I = dyn_cast<Instruction>(V);
  switch (Part) {
  case WhittlePartDefinition:
    return F ? F->deleteBody() : cast<GlobalVariable>(V)->setInitializer(nullptr);
  case WhittlePartDsoLocal:
    return G->setDSOLocal(false);
  case WhittlePartDllStorage:
    return G->setDLLStorageClass(GlobalValue::DefaultStorageClass);
  case WhittlePartThreadLocal:
    return G->setThreadLocal(false);
  case WhittlePartPartition:
    return G->setPartition("");
  case WhittlePartAlignment:
    ifAnyOf<Function, GlobalVariable>(V, [](auto &Object) { return Object.setAlignment(MaybeAlign()), true; });
    return;
  case WhittlePartPersonality:
    return F->setPersonalityFn(nullptr);
  case WhittlePartPrefixData:
    return F->setPrefixData(nullptr);
  case WhittlePartPrologueData:
    return F->setPrologueData(nullptr);
  case WhittlePartCollector:
    return F->clearGC();
  case WhittlePartVolatile:
    ifAccess(V, [](auto &Access) { return Access.setVolatile(false), true; });
    return;
  case WhittlePartAtomic:
    ifAnyOf<LoadInst, StoreInst>(V, [](auto &Access) { return Access.setAtomic(AtomicOrdering::NotAtomic), true; });
    return;
  case WhittlePartSyncScope:
    ifAnyOf<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, FenceInst>(
        V, [](auto &Atomic) { return Atomic.setSyncScopeID(SyncScope::System), true; });
    return;
  case WhittlePartLocation:
    return I->setDebugLoc({});
  case WhittlePartDebugRecords:
    return I->dropDbgRecords();
  }
}

bool WhittleTargetTypeHasZero(LLVMTypeRef Ref) {
  return unwrap<TargetExtType>(Ref)->hasProperty(TargetExtType::HasZeroInit);
}

bool WhittleIsSwiftError(LLVMValueRef Ref) { return unwrap(Ref)->isSwiftError(); }

bool WhittleIsUsedByMetadata(LLVMValueRef Ref) { return unwrap(Ref)->isUsedByMetadata(); }

LLVMValueRef WhittleRetypeFunction(LLVMValueRef Ref, LLVMTypeRef Type) {
  Function *Old = unwrap<Function>(Ref);
  Module &M = *Old->getParent();
  Function *New = Function::Create(unwrap<FunctionType>(Type), Old->getLinkage(), Old->getAddressSpace(), "", &M);
  M.getFunctionList().splice(Old->getIterator(), M.getFunctionList(), New->getIterator());
  New->copyAttributesFrom(Old);
  New->setAttributes({});
  New->setComdat(Old->getComdat());
  New->copyMetadata(Old, 0);
  New->takeName(Old);
  New->splice(New->end(), Old);
  return wrap(New);
}

LLVMValueRef WhittleRebuildCall(LLVMValueRef Ref, LLVMTypeRef TypeRef, LLVMValueRef const *Values, size_t Count,
                                const bool *KeepBundles, bool Plain) {
  CallBase *Old = unwrap<CallBase>(Ref);
  FunctionType *Type = unwrap<FunctionType>(TypeRef);
  ArrayRef<Value *> Arguments(reinterpret_cast<Value *const *>(Values), Count);
  SmallVector<OperandBundleDef> Bundles;
  for (unsigned At = 0; At < Old->getNumOperandBundles(); ++At)
    if (KeepBundles[At])
      Bundles.emplace_back(Old->getOperandBundleAt(At));

  Value *Callee = Old->getCalledOperand();
  CallBase *New;
  if (auto *Invoke = dyn_cast<InvokeInst>(Old); Invoke && !Plain)
    New = InvokeInst::Create(Type, Callee, Invoke->getNormalDest(), Invoke->getUnwindDest(), Arguments, Bundles);
  else if (auto *Branch = dyn_cast<CallBrInst>(Old))
    New = CallBrInst::Create(Type, Callee, Branch->getDefaultDest(), Branch->getIndirectDests(), Arguments, Bundles);
  else
    New = CallInst::Create(Type, Callee, Arguments, Bundles);
  New->insertInto(Old->getParent(), Old->getIterator());
  New->setCallingConv(Old->getCallingConv());
  New->setDebugLoc(Old->getDebugLoc());
  if (auto *Call = dyn_cast<CallInst>(Old))
    cast<CallInst>(New)->setTailCallKind(Call->getTailCallKind());
  // Flags and metadata describe the result.
  if (New->getType() == Old->getType()) {
    New->copyIRFlags(Old);
    New->copyMetadata(*Old);
  }
  return wrap(New);
}

void WhittleMapAttributes(LLVMValueRef To, LLVMValueRef From, const uint32_t *Sources, size_t Count, bool KeepReturn) {
  AttributeList Old;
  ifAnyOf<Function, CallBase>(unwrap(From), [&](auto &Holder) { return Old = Holder.getAttributes(), true; });
  SmallVector<AttributeSet> Parameters;
  for (uint32_t Source : ArrayRef(Sources, Count))
    Parameters.push_back(Source < Old.getNumAttrSets() ? Old.getParamAttrs(Source) : AttributeSet());
  AttributeSet Return = KeepReturn ? Old.getRetAttrs() : AttributeSet();
  AttributeList New = AttributeList::get(unwrap(To)->getContext(), Old.getFnAttrs(), Return, Parameters);
  ifAnyOf<Function, CallBase>(unwrap(To), [&](auto &Holder) { return Holder.setAttributes(New), true; });
}

void WhittleSpliceBlock(LLVMBasicBlockRef To, LLVMBasicBlockRef From) {
  unwrap(To)->splice(unwrap(To)->end(), unwrap(From));
}

void WhittleDropBlockReferences(LLVMBasicBlockRef Block) { unwrap(Block)->dropAllReferences(); }

unsigned WhittleCountVariableAttributes(LLVMValueRef Ref) {
  return unwrap<GlobalVariable>(Ref)->getAttributes().getNumAttributes();
}

void WhittleRemoveVariableAttribute(LLVMValueRef Ref, unsigned Index) {
  GlobalVariable *Variable = unwrap<GlobalVariable>(Ref);
  SmallVector<Attribute> Kept(Variable->getAttributes().begin(), Variable->getAttributes().end());
  Kept.erase(Kept.begin() + Index);
  Variable->setAttributes(AttributeSet::get(Variable->getContext(), Kept));
}

void WhittleEraseGlobal(LLVMValueRef Global) { unwrap<GlobalValue>(Global)->eraseFromParent(); }

void WhittleRemoveFromUsedLists(LLVMModuleRef M, LLVMValueRef const *Globals, size_t Count) {
  DenseSet<LLVMValueRef> Removed(Globals, Globals + Count);
  auto IsRemoved = [&](Constant *Member) { return Removed.contains(wrap(Member)); };
  // The utility moves a list to the end of the module even if it removes nothing.
  SmallVector<GlobalValue *> Members;
  collectUsedGlobalVariables(*unwrap(M), Members, false);
  collectUsedGlobalVariables(*unwrap(M), Members, true);
  if (any_of(Members, IsRemoved))
    removeFromUsedLists(*unwrap(M), IsRemoved);
}

void WhittleListNamedStructs(LLVMModuleRef M, WhittleSink Types) {
  for (StructType *Struct : unwrap(M)->getIdentifiedStructTypes())
    if (Struct->hasName())
      writePointer(Types, Struct);
}

void WhittleClearStructName(LLVMTypeRef Struct) { unwrap<StructType>(Struct)->setName(""); }

void WhittleListNodes(LLVMModuleRef Ref, WhittleSink Sink) {
  SetVector<MDNode *> Nodes;
  auto Add = [&](Metadata *Any) {
    if (auto *Node = dyn_cast_or_null<MDNode>(Any))
      Nodes.insert(Node);
  };
  auto AddAttached = [&](auto &Holder) {
    SmallVector<std::pair<unsigned, MDNode *>> Attached;
    Holder.getAllMetadata(Attached);
    for_each(make_second_range(Attached), Add);
  };
  for (NamedMDNode &List : unwrap(Ref)->named_metadata())
    for_each(List.operands(), Add);
  for_each(unwrap(Ref)->global_objects(), AddAttached);
  for (Function &F : *unwrap(Ref))
    for (Instruction &I : instructions(F)) {
      AddAttached(I);
      for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
        Add(Record.getRawVariable());
        Add(Record.getDebugLoc().getAsMDNode());
      }
    }
  for (size_t At = 0; At < Nodes.size(); ++At) {
    for_each(Nodes[At]->operands(), Add);
    writePointer(Sink, Nodes[At]);
  }
}

void WhittleListNodeOperands(LLVMMetadataRef Ref, WhittleSink Operands) {
  if (auto *Node = dyn_cast<MDNode>(unwrap(Ref)))
    for (Metadata *Operand : Node->operands())
      writePointer(Operands, Operand);
}

WhittleText WhittleGetMetadataClass(LLVMMetadataRef Ref) {
  switch (unwrap(Ref)->getMetadataID()) {
#define HANDLE_METADATA_LEAF(CLASS)                                                                                    \
  case Metadata::CLASS##Kind:                                                                                          \
    return text(#CLASS);
#include <llvm/IR/Metadata.def>
  }
  return text("");
}

WhittleText WhittleGetMetadataString(LLVMMetadataRef Ref) {
  auto *String = dyn_cast<MDString>(unwrap(Ref));
  return text(String ? String->getString() : "");
}

void WhittleSetNodeOperand(LLVMMetadataRef Node, unsigned Index, LLVMMetadataRef Operand) {
  unwrap<MDNode>(Node)->replaceOperandWith(Index, unwrap(Operand));
}

void WhittleSetNamedMetadata(LLVMNamedMDNodeRef Ref, LLVMMetadataRef const *Nodes, size_t Count) {
  NamedMDNode *List = unwrap(Ref);
  if (Count == 0)
    return List->eraseFromParent();
  List->clearOperands();
  for (LLVMMetadataRef Node : ArrayRef(Nodes, Count))
    List->addOperand(unwrap<MDNode>(Node));
}

void WhittleWriteModule(LLVMModuleRef M, bool Bitcode, bool KeepUseOrder, WhittleSink Sink) {
  SmallVector<char, 0> Bytes;
  raw_svector_ostream Stream(Bytes);
  if (Bitcode)
    WriteBitcodeToFile(*unwrap(M), Stream, KeepUseOrder);
  else
    unwrap(M)->print(Stream, nullptr, KeepUseOrder);
  write(Sink, Stream.str());
}

bool WhittleReplaceModule(LLVMModuleRef Ref, WhittleText Text, WhittleSink Error) {
  Module &M = *unwrap(Ref);
  // Types belong to the context, where the old ones would hold on to their names.
  for (StructType *Struct : M.getIdentifiedStructTypes())
    Struct->setName("");
  M.dropAllReferences();
  SmallVector<GlobalValue *> Globals;
  for (GlobalValue &Global : M.global_values())
    Globals.push_back(&Global);
  for (GlobalValue *Global : Globals) {
    Global->replaceAllUsesWith(PoisonValue::get(Global->getType()));
    Global->eraseFromParent();
  }
  for (NamedMDNode &List : make_early_inc_range(M.named_metadata()))
    List.eraseFromParent();
  M.getComdatSymbolTable().clear();
  M.setModuleInlineAsm(StringRef());
  M.setSourceFileName("");
  M.setDataLayout("");
  M.setTargetTriple({});

  LLVMContext &Context = M.getContext();
  bool Discards = Context.shouldDiscardValueNames();
  Context.setDiscardValueNames(false);
  SMDiagnostic Failure;
  std::string Terminated = view(Text).str();
  bool Failed = parseAssemblyInto(MemoryBufferRef(Terminated, ""), &M, nullptr, Failure);
  Context.setDiscardValueNames(Discards);
  write(Error, Failure.getMessage());
  return !Failed;
}

bool WhittleRunHostPipeline(WhittleHost *Host, LLVMModuleRef M, WhittleText Pipeline, WhittleSink Sink) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  Host->Builder.registerLoopAnalyses(Loops);
  Host->Builder.registerFunctionAnalyses(Functions);
  Host->Builder.registerCGSCCAnalyses(Components);
  Host->Builder.registerModuleAnalyses(Modules);
  Host->Builder.crossRegisterProxies(Loops, Functions, Components, Modules);

  ModulePassManager Passes;
  if (Error Failure = Host->Builder.parsePassPipeline(Passes, view(Pipeline))) {
    write(Sink, toString(std::move(Failure)));
    return false;
  }
  Passes.run(*unwrap(M), Modules);
  return true;
}
