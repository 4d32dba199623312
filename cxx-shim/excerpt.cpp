// Whether a global has changed, and a copy of it to look at.
#include "support.h"
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/TypeFinder.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;
using namespace whittle;

namespace {

// Alignment, ordering, predicate, convention and the like all live in one protected field.
struct PackedFields : Value {
  static unsigned of(const Value &V) { return (V.*&PackedFields::getSubclassDataFromValue)(); }
};

class Description {
  SmallVectorImpl<uint64_t> &Words;

public:
  explicit Description(SmallVectorImpl<uint64_t> &Words) : Words(Words) {}

  template <typename... Parts> void add(Parts... Each) { (Words.push_back((uint64_t)Each), ...); }
  void addText(StringRef Text) { add((size_t)hash_value(Text)); }
  template <typename Range> void addAll(const Range &Parts) {
    add(Parts.size());
    for (auto Part : Parts)
      add(Part);
  }

  template <typename Holder> void addMetadata(const Holder &Own) {
    SmallVector<std::pair<unsigned, MDNode *>, 8> Attached;
    Own.getAllMetadata(Attached);
    add(Attached.size());
    for (auto [Kind, Node] : Attached)
      add(Kind, Node);
  }

  void addKind(const User &Own) {
    add(Own.getValueID() | Own.getRawSubclassOptionalData() << 8 | PackedFields::of(Own) << 16, Own.getType());
  }

  void addOperation(const Instruction &I) {
    addKind(I);
    if (isa<FPMathOperator>(I))
      add(WhittleGetFlags(wrap(&I)));
    addMetadata(I);
    if (auto *Call = dyn_cast<CallBase>(&I)) {
      add(Call->getFunctionType(), Call->getAttributes().getRawPointer(), Call->getNumOperandBundles());
      for (const CallBase::BundleOpInfo &Bundle : Call->bundle_op_infos())
        add(Bundle.Tag, Bundle.Begin, Bundle.End);
    } else if (auto *Gep = dyn_cast<GetElementPtrInst>(&I))
      add(Gep->getSourceElementType());
    else if (auto *Slot = dyn_cast<AllocaInst>(&I))
      add(Slot->getAllocatedType());
    else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
      addAll(Shuffle->getShuffleMask());
    else if (auto *Extract = dyn_cast<ExtractValueInst>(&I))
      addAll(Extract->getIndices());
    else if (auto *Insert = dyn_cast<InsertValueInst>(&I))
      addAll(Insert->getIndices());
    else if (auto *Switch = dyn_cast<SwitchInst>(&I)) {
      add(Switch->getNumCases());
      for (auto Case : Switch->cases())
        add(Case.getCaseValue());
    } else if (auto Scope = getAtomicSyncScopeID(&I))
      add(*Scope);
  }
};

class Fingerprint : Description {
  SmallVector<const User *> Pending;
  SmallPtrSet<const User *, 16> Seen;

  void addOperands(const User &Own) {
    add(&Own);
    for (const Value *Operand : Own.operand_values()) {
      add(Operand);
      auto *Fixed = dyn_cast_or_null<Constant>(Operand);
      if (Fixed && isa<GlobalValue>(Fixed))
        addText(Fixed->getName());
      else if (Fixed && Fixed->getNumOperands() && Seen.insert(Fixed).second)
        Pending.push_back(Fixed);
    }
  }

  void addUser(const User &Own) {
    addKind(Own);
    addOperands(Own);
  }

  void addInstruction(const Instruction &I) {
    addOperation(I);
    addOperands(I);
    if (auto *Phi = dyn_cast<PHINode>(&I))
      for (const BasicBlock *Source : Phi->blocks())
        add(Source);
    for (const DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
      add(Record.getRawVariable(), Record.getRawExpression(), Record.getDebugLoc().getAsMDNode());
      for (const Value *Location : Record.location_ops())
        add(Location);
    }
  }

  void addObject(const GlobalObject &Object) {
    addMetadata(Object);
    addText(Object.getSection());
    if (const Comdat *Group = Object.getComdat())
      add(Group, Group->getSelectionKind());
    if (auto *Variable = dyn_cast<GlobalVariable>(&Object))
      add(Variable->isConstant(), Variable->isExternallyInitialized(), encode(Variable->getAlign()),
          Variable->getCodeModelRaw(), Variable->getAttributesAsList(0).getRawPointer());
    if (auto *F = dyn_cast<Function>(&Object)) {
      add(F->getAttributes().getRawPointer(), encode(F->getAlign()));
      addText(F->hasGC() ? StringRef(F->getGC()) : "");
      for (const BasicBlock &Block : *F) {
        add(&Block);
        for (const Instruction &I : Block)
          addInstruction(I);
      }
    }
  }

public:
  using Description::Description;

  void addGlobal(const GlobalValue &Global) {
    addUser(Global);
    add(Global.getValueType(), Global.getLinkage(), Global.getVisibility(), Global.getUnnamedAddr(),
        Global.getDLLStorageClass(), Global.getThreadLocalMode(), Global.isDSOLocal());
    addText(Global.getPartition());
    if (Global.hasSanitizerMetadata()) {
      const GlobalValue::SanitizerMetadata &Marks = Global.getSanitizerMetadata();
      add(Marks.NoAddress, Marks.NoHWAddress, Marks.Memtag, Marks.IsDynInit);
    }
    if (auto *Object = dyn_cast<GlobalObject>(&Global))
      addObject(*Object);
    while (!Pending.empty())
      addUser(*Pending.pop_back_val());
  }
};

class Excerpt final : ValueMaterializer {
  Module &Out;
  WhittleSink Copies;
  const GlobalValue &Original;
  ValueToValueMapTy Map;
  ValueMapper Mapper{Map, RF_NoModuleLevelChanges, nullptr, this};

  template <typename Copy> Copy *report(const Value *From, Copy *To) {
    const Value *Both[] = {From, To};
    write(Copies, {reinterpret_cast<const char *>(Both), sizeof Both});
    return To;
  }

  Value *materialize(Value *Used) override {
    auto *Address = dyn_cast<BlockAddress>(Used);
    if (Address ? Address->getFunction() == &Original : !isa<GlobalValue>(Used))
      return nullptr;
    unsigned Space = Used->getType()->getPointerAddressSpace();
    if (auto *F = dyn_cast<Function>(Used)) {
      Function *StandIn = Function::Create(F->getFunctionType(), GlobalValue::ExternalLinkage, Space, "", &Out);
      // What is inferred about a callee must not change how its callers read.
      if (F->isIntrinsic())
        StandIn->setAttributes(F->getAttributes());
      return report(Used, StandIn);
    }
    return report(Used, new GlobalVariable(Out, Type::getInt8Ty(Out.getContext()), false, GlobalValue::ExternalLinkage,
                                           nullptr, "", nullptr, GlobalValue::NotThreadLocal, Space));
  }

  template <typename Kind> Kind *start(const Kind &From, Kind *To) {
    Map[&From] = report(&From, To);
    To->copyAttributesFrom(&From);
    return To;
  }

  template <typename Kind> Kind *startObject(const Kind &From, Kind *To) {
    start(From, To)->copyMetadata(&From, 0);
    if (const Comdat *Group = From.getComdat()) {
      To->setComdat(Out.getOrInsertComdat(Group->getName()));
      To->getComdat()->setSelectionKind(Group->getSelectionKind());
    }
    return To;
  }

  void copyBody(const Function &From, Function &To) {
    for (const Argument &Parameter : From.args())
      Map[&Parameter] = To.getArg(Parameter.getArgNo());
    for (const BasicBlock &Block : From) {
      BasicBlock *NewBlock = BasicBlock::Create(Out.getContext(), "", &To);
      Map[&Block] = NewBlock;
      for (const Instruction &I : Block) {
        Instruction *New = I.clone();
        New->insertInto(NewBlock, NewBlock->end());
        New->cloneDebugInfoFrom(&I);
        Map[&I] = New;
      }
    }
    Mapper.remapFunction(To);
  }

public:
  Excerpt(Module &Out, WhittleSink Copies, const GlobalValue &Original) : Out(Out), Copies(Copies), Original(Original) {}

  void copy() {
    Type *Held = Original.getValueType();
    unsigned Space = Original.getAddressSpace();
    auto Linkage = Original.getLinkage();
    if (auto *F = dyn_cast<Function>(&Original)) {
      copyBody(*F, *startObject(*F, Function::Create(F->getFunctionType(), Linkage, Space, "", &Out)));
    } else if (auto *Variable = dyn_cast<GlobalVariable>(&Original)) {
      auto *New = startObject(*Variable, new GlobalVariable(Out, Held, Variable->isConstant(), Linkage, nullptr, "",
                                                            nullptr, Variable->getThreadLocalMode(), Space));
      if (Variable->hasInitializer())
        New->setInitializer(Mapper.mapConstant(*Variable->getInitializer()));
    } else if (auto *Alias = dyn_cast<GlobalAlias>(&Original)) {
      auto *New = start(*Alias, GlobalAlias::create(Held, Space, Linkage, "", &Out));
      New->setAliasee(Mapper.mapConstant(*Alias->getAliasee()));
    } else {
      auto &Indirect = cast<GlobalIFunc>(Original);
      auto *New = startObject(Indirect, GlobalIFunc::create(Held, Space, Linkage, "", nullptr, &Out));
      New->setResolver(Mapper.mapConstant(*Indirect.getResolver()));
    }
  }
};

} // namespace

void whittle::describeOperation(const Instruction &I, SmallVectorImpl<uint64_t> &Words) {
  Description(Words).addOperation(I);
}

uint64_t WhittleFingerprint(LLVMValueRef Global) {
  SmallVector<uint64_t, 512> Words;
  Fingerprint(Words).addGlobal(*unwrap<GlobalValue>(Global));
  return hash_combine_range(Words.begin(), Words.end());
}

LLVMModuleRef WhittleExcerpt(LLVMModuleRef Ref, LLVMValueRef Global, WhittleSink Copies) {
  const Module &M = *unwrap(Ref);
  auto *Out = new Module("", M.getContext());
  Out->setTargetTriple(M.getTargetTriple());
  Out->setDataLayout(M.getDataLayout());
  if (Global) {
    Excerpt(*Out, Copies, *unwrap<GlobalValue>(Global)).copy();
    return wrap(Out);
  }
  Out->setModuleInlineAsm(M.getModuleInlineAsm());
  for (const NamedMDNode &List : M.named_metadata())
    for (const MDNode *Node : List.operands())
      Out->getOrInsertNamedMetadata(List.getName())->addOperand(const_cast<MDNode *>(Node));
  return wrap(Out);
}

void WhittleNameNumberedTypes(LLVMModuleRef M, WhittleText Name) {
  TypeFinder Types;
  Types.run(*unwrap(M), /*onlyNamed=*/false);
  for (StructType *Struct : Types)
    if (!Struct->isLiteral() && !Struct->hasName())
      Struct->setName(view(Name));
}

LLVMValueRef WhittleFindGlobal(LLVMModuleRef M, WhittleText Name) { return wrap(unwrap(M)->getNamedValue(view(Name))); }

bool WhittleVerifyFunction(LLVMValueRef F, WhittleSink Error) {
  std::string Findings;
  raw_string_ostream Stream(Findings);
  bool IsBroken = verifyFunction(*unwrap<Function>(F), &Stream);
  write(Error, Findings);
  return !IsBroken;
}
