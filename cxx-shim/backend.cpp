// What the host's back end is set to do, and compiling copies of functions with it.
#include "clone.h"
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/StackProtector.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/CGPassBuilderOption.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

using namespace llvm;
using namespace whittle;

namespace {

// PassBuilder has no getter for its target. An explicit instantiation may name a private member.
TargetMachine *hostMachine(const PassBuilder &Builder);
template <TargetMachine *PassBuilder::*Member> struct Expose {
  friend TargetMachine *hostMachine(const PassBuilder &Builder) { return Builder.*Member; }
};
template struct Expose<&PassBuilder::TM>;

Triple tripleOf(const Module &M) {
  Triple Named(M.getTargetTriple());
  bool IsUnnamed = Named.getArchName().empty() || Named.getArchName() == "unknown";
  return Triple(Triple::normalize(IsUnnamed ? sys::getDefaultTargetTriple() : Named.str()));
}

const Target *backEndFor(Triple Wanted) {
  std::string Unknown;
  const Target *Known = TargetRegistry::lookupTarget("", Wanted, Unknown);
  return Known && Known->hasTargetMachine() && Known->hasMCAsmBackend() && Known->hasMCAsmParser() ? Known : nullptr;
}

struct Silence final : DiagnosticHandler {
  bool &Failed;

  explicit Silence(bool &Failed) : Failed(Failed) {}
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    Failed |= Info.getSeverity() == DS_Error;
    return true;
  }
  bool isAnalysisRemarkEnabled(StringRef) const override { return false; }
  bool isMissedOptRemarkEnabled(StringRef) const override { return false; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return false; }
  bool isAnyRemarkEnabled() const override { return false; }
};

// Like the host's, but with a section for each global, and with no file written on the side.
std::unique_ptr<TargetMachine> trialMachine(const Module &M, const TargetMachine *Host) {
  const Target *Known = backEndFor(tripleOf(M));
  if (!Known)
    return nullptr;
  TargetOptions Options = Host ? Host->Options : TargetOptions();
  Options.FunctionSections = Options.DataSections = Options.UniqueSectionNames = true;
  Options.EmitAddrsig = Options.EmitStackSizeSection = false;
  stackUsageFile(Options) = Options.MCOptions.SplitDwarfFile = "";
  std::optional<Reloc::Model> Relocation;
  if (M.getPICLevel() != PICLevel::NotPIC)
    Relocation = Reloc::PIC_;
  else if (Host)
    Relocation = Host->getRelocationModel();
  // opt sets up its target for no optimization.
  CodeGenOptLevel Level = Host && Host->getOptLevel() != CodeGenOptLevel::None ? Host->getOptLevel() : CodeGenOptLevel::Default;
  auto First = find_if(M, [](const Function &F) { return !F.isDeclaration(); });
  auto Own = [&](StringRef Key) { return First == M.end() ? "" : First->getFnAttribute(Key).getValueAsString(); };
  // Some back ends, such as AVR's, ignore a function's own processor, and opt is seldom told one.
  StringRef Processor = Own("target-cpu"), Features = Host ? Host->getTargetFeatureString() : "";
  if (Processor.empty() && Host)
    Processor = Host->getTargetCPU();
  // RISC-V's prints a complaint if the whole machine lacks what the module's ABI needs.
  if (Features.empty() && M.getModuleFlag("target-abi"))
    Features = Own("target-features");
  return std::unique_ptr<TargetMachine>(Known->createTargetMachine(
      M.getTargetTriple(), Processor, Features, Options, Relocation,
      Host ? Host->getCodeModel() : M.getCodeModel(), Level));
}

// Back ends reach small variables of one module from one base, and copy constant ones as immediates. So a trial must
// define those too. Null for one that may stay a declaration.
Constant *standInInitializer(GlobalVariable &Variable) {
  constexpr uint64_t MostBytes = 4096;
  const Module &M = *Variable.getParent();
  bool IsPlain = Variable.hasInitializer() && (Variable.hasLocalLinkage() || Variable.hasExternalLinkage()) &&
                 !Variable.hasSection() && !Variable.isThreadLocal() && Variable.getValueType()->isSized() &&
                 Variable.getAddressSpace() == 0;
  // Only ELF gives them sections that can be told from a function's own constants.
  if (!IsPlain || (Variable.isConstant() && !tripleOf(M).isOSBinFormatELF()))
    return nullptr;
  uint64_t Bytes = M.getDataLayout().getTypeAllocSize(Variable.getValueType()).getKnownMinValue();
  if (Bytes == 0 || Bytes > MostBytes)
    return nullptr;
  Constant *Own = Variable.getInitializer();
  return isa<ConstantData>(Own) ? Own : ConstantDataArray::getString(M.getContext(), std::string(Bytes, 1), false);
}

void report(const MachineFunction &MF, const SmallPtrSetImpl<const Value *> &Declared,
            function_ref<void(WhittleFactKind, StringRef, uint64_t)> Tell) {
  Tell(WhittleFactFrameBytes, "", MF.getFrameInfo().getStackSize());
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block.instrs()) {
      StringRef Opcode = MF.getSubtarget().getInstrInfo()->getName(MI.getOpcode());
      if (Opcode.contains("DIV") || Opcode.starts_with("REM"))
        Tell(WhittleFactDivision, "", 0);
      if (MI.isBundle() || !MI.isCall(MachineInstr::IgnoreBundle))
        continue;
      StringRef Callee;
      for (const MachineOperand &Operand : MI.operands()) {
        if (Operand.isSymbol())
          Callee = Operand.getSymbolName();
        else if (Operand.isGlobal() && isa<Function>(Operand.getGlobal()))
          Callee = Operand.getGlobal()->getName();
        else
          continue;
        if (Operand.isSymbol() || (Operand.getGlobal()->isDeclaration() && !Declared.contains(Operand.getGlobal())))
          Tell(WhittleFactLibraryCall, Callee, 0);
      }
      Tell(MI.isReturn(MachineInstr::IgnoreBundle) ? WhittleFactJump : WhittleFactCall, Callee, 0);
    }
}

} // namespace

struct WhittleTrial final : ValueMaterializer {
  Module Copies;
  StringMap<GlobalValue *> Declarations;

  explicit WhittleTrial(const Module &M) : Copies("", M.getContext()) {}

  // Declares what a copy names. By name, since a global may be erased between two copies.
  Value *materialize(Value *Named) override {
    if (isa<BlockAddress>(Named))
      return ConstantExpr::getPointerCast(Copies.getOrInsertGlobal("whittle.label", Named->getType()), Named->getType());
    auto *Global = dyn_cast<GlobalValue>(Named);
    if (!Global)
      return nullptr;
    GlobalValue *Unnamed = nullptr, *&Declared = Global->hasName() ? Declarations[Global->getName()] : Unnamed;
    if (Declared)
      return Declared;
    StringRef Name = Global->hasName() ? Global->getName() : "whittle.unnamed";
    auto Linkage = Global->hasExternalWeakLinkage() ? Global->getLinkage() : GlobalValue::ExternalLinkage;
    auto *Original = dyn_cast<GlobalVariable>(Global);
    if (Constant *Initializer = Original ? standInInitializer(*Original) : nullptr) {
      auto *Variable = new GlobalVariable(Copies, Initializer->getType(), Original->isConstant(), Original->getLinkage(),
                                          Initializer, "whittle.variable");
      Variable->setAlignment(Original->getDataLayout().getPreferredAlign(Original));
      Variable->setVisibility(Original->getVisibility());
      Variable->setDSOLocal(Original->isDSOLocal());
      return Declared = Variable;
    }
    if (auto *Signature = dyn_cast<FunctionType>(Global->getValueType())) {
      Function *Callee = Function::Create(Signature, Linkage, Global->getAddressSpace(), Name, &Copies);
      if (auto *Model = dyn_cast<Function>(Global)) {
        Callee->setAttributes(Model->getAttributes());
        Callee->setCallingConv(Model->getCallingConv());
      }
      Declared = Callee;
    } else {
      auto *Variable = new GlobalVariable(Copies, Global->getValueType(), Original && Original->isConstant(), Linkage, nullptr,
                                          Name, nullptr, Global->getThreadLocalMode(), Global->getAddressSpace());
      if (Original)
        Variable->setAlignment(Original->getAlign());
      Declared = Variable;
    }
    Declared->setVisibility(Global->hasLocalLinkage() ? GlobalValue::HiddenVisibility : Global->getVisibility());
    Declared->setDSOLocal(Global->isDSOLocal());
    if (Global->hasDLLImportStorageClass())
      Declared->setDLLStorageClass(GlobalValue::DLLImportStorageClass);
    return Declared;
  }
};

WhittleTriple WhittleGetTriple(LLVMModuleRef M) {
  Triple Parsed = tripleOf(*unwrap(M));
  WhittleFormat Format = Parsed.isOSBinFormatELF()     ? WhittleFormatElf
                         : Parsed.isOSBinFormatCOFF()  ? WhittleFormatCoff
                         : Parsed.isOSBinFormatMachO() ? WhittleFormatMachO
                         : Parsed.isOSBinFormatWasm()  ? WhittleFormatWasm
                                                       : WhittleFormatOther;
  return {text(Triple::getArchTypeName(Parsed.getArch())), Format, Parsed.getOS() != Triple::UnknownOS,
          backEndFor(Parsed) != nullptr};
}

WhittleSections WhittleGetHostSections(WhittleHost *Host) {
  const TargetMachine *Machine = hostMachine(Host->Builder);
  return {!Machine || Machine->getFunctionSections(), !Machine || Machine->getDataSections()};
}

bool WhittleIsOutliningOff() {
  auto *Option = static_cast<cl::opt<RunOutliner> *>(cl::getRegisteredOptions().lookup("enable-machine-outliner"));
  return Option && Option->getValue() == RunOutliner::NeverOutline;
}

bool WhittleNeedsStackProtector(LLVMValueRef F) { return SSPLayoutAnalysis::requiresStackProtector(unwrap<Function>(F)); }

WhittleTrial *WhittleCreateTrial(LLVMModuleRef Ref) {
  const Module &M = *unwrap(Ref);
  auto *Trial = new WhittleTrial(M);
  setTriple(Trial->Copies, tripleOf(M));
  Trial->Copies.setDataLayout(M.getDataLayout());
  // It may define macros that inline assembly uses.
  Trial->Copies.setModuleInlineAsm(M.getModuleInlineAsm());
  SmallVector<Module::ModuleFlagEntry> Flags;
  M.getModuleFlagsMetadata(Flags);
  // Other nodes may name globals of the original.
  for (const Module::ModuleFlagEntry &Flag : Flags)
    if (!isa<MDNode>(Flag.Val) || Flag.Key->getString() == "ProfileSummary")
      Trial->Copies.addModuleFlag(Flag.Behavior, Flag.Key->getString(), Flag.Val);
  return Trial;
}

void WhittleDisposeTrial(WhittleTrial *Trial) { delete Trial; }

void WhittleAddToTrial(WhittleTrial *Trial, LLVMValueRef Ref, WhittleText Name) {
  Function &F = *unwrap<Function>(Ref);
  auto Linkage = F.hasPrivateLinkage() ? GlobalValue::InternalLinkage : F.getLinkage();
  // On COFF, the symbol of a weak function that is no comdat lies in no section.
  if (F.isWeakForLinker() && tripleOf(Trial->Copies).isOSBinFormatCOFF())
    Linkage = GlobalValue::ExternalLinkage;
  Function *Copy = Function::Create(F.getFunctionType(), Linkage, F.getAddressSpace(), view(Name), &Trial->Copies);
  Copy->setAttributes(F.getAttributes());
  Copy->setCallingConv(F.getCallingConv());
  Copy->setAlignment(F.getAlign());
  Copy->setDSOLocal(F.isDSOLocal());
  Copy->setMetadata(LLVMContext::MD_prof, F.getMetadata(LLVMContext::MD_prof));
  // The machine outliner leaves a function with a section alone.
  if (F.hasSection() && Triple(Trial->Copies.getTargetTriple()).isOSBinFormatELF())
    Copy->setSection((".text." + view(Name)).str());
  ValueToValueMapTy Map;
  cloneBody(F, *Copy, Map, Trial);
  // Otherwise the back end would join such blocks, or take an indirect branch to lead nowhere.
  for (BasicBlock &Block : F)
    if (Block.hasAddressTaken()) {
      Constant *Address = BlockAddress::get(cast<BasicBlock>(Map[&Block]));
      new GlobalVariable(Trial->Copies, Address->getType(), false, GlobalValue::ExternalLinkage, Address, "whittle.variable");
    }
  if (F.hasPersonalityFn())
    Copy->setPersonalityFn(MapValue(F.getPersonalityFn(), Map, RF_NoModuleLevelChanges, nullptr, Trial));
  stripDebugInfo(*Copy);
  using C = LLVMContext;
  for (Instruction &I : instructions(*Copy))
    I.dropUnknownNonDebugMetadata({C::MD_tbaa, C::MD_prof, C::MD_fpmath, C::MD_range, C::MD_invariant_load,
                                   C::MD_alias_scope, C::MD_noalias, C::MD_nontemporal, C::MD_nonnull,
                                   C::MD_dereferenceable, C::MD_unpredictable, C::MD_align, C::MD_loop, C::MD_noundef});
}

void WhittleRemoveFromTrial(WhittleTrial *Trial, WhittleText Name) {
  if (Function *Copy = Trial->Copies.getFunction(view(Name)))
    Copy->eraseFromParent();
}

bool WhittleCompileTrial(WhittleTrial *Trial, WhittleHost *Host, WhittleSink Object, void *Reader,
                         void (*Read)(void *, WhittleFact)) {
  std::unique_ptr<TargetMachine> Machine = trialMachine(Trial->Copies, hostMachine(Host->Builder));
  if (!Machine)
    return false;
  SmallString<0> Bitcode, Bytes;
  raw_svector_ostream BitcodeStream(Bitcode), ObjectStream(Bytes);
  WriteBitcodeToFile(Trial->Copies, BitcodeStream, /*ShouldPreserveUseListOrder=*/true);

  bool Failed = false;
  // Its passes do not count toward -opt-bisect-limit.
  OptPassGate Open;
  LLVMContext Context;
  Context.setOptPassGate(Open);
  Context.setDiagnosticHandler(std::make_unique<Silence>(Failed));
  Context.setDiscardValueNames(true);
  std::unique_ptr<Module> M = cantFail(parseBitcodeFile(MemoryBufferRef(Bitcode, ""), Context));
  M->setDataLayout(Machine->createDataLayout());
  SmallPtrSet<const Value *, 32> Declared;
  for (const Function &F : *M)
    Declared.insert(&F);

  // The usual pipeline, but it keeps each machine function to be read afterwards.
  CodeGenerator &Generator = static_cast<CodeGenerator &>(*Machine);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Machine->getTargetTriple()));
  addRuntimeLibrary(Passes, Machine->getTargetTriple(), Machine->Options);
  TargetPassConfig *Config = Generator.createPassConfig(Passes);
  auto *Machines = new MachineModuleInfoWrapperPass(&Generator);
  Config->setDisableVerify(true);
  Passes.add(Config);
  Passes.add(Machines);
  if (Config->addISelPasses())
    return false;
  Config->addMachinePasses();
  Config->setInitialized();
  if (Generator.addAsmPrinter(Passes, ObjectStream, nullptr, CodeGenFileType::ObjectFile, Machines->getMMI().getContext()))
    return false;
  Passes.run(*M);

  for (const Function &F : *M)
    if (const MachineFunction *MF = Machines->getMMI().getMachineFunction(F))
      report(*MF, Declared, [&](WhittleFactKind Kind, StringRef Callee, uint64_t Size) {
        Read(Reader, {text(F.getName()), text(Callee), Kind, Size});
      });
  write(Object, Bytes);
  return !Failed;
}
