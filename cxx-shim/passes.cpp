// Puts the Rust passes into LLVM's pipelines, and runs pipelines for Rust.
#include "support.h"
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;
using namespace whittle;

struct WhittleSlot {
  PassBuilder &Builder;
  ModulePassManager *Modules;
  FunctionPassManager *Functions;
};

namespace {

struct RustPass {
  WhittlePass Pass;
  std::shared_ptr<void> State;
  PassBuilder &Builder;

  PreservedAnalyses run(Module &M, Function *F, FunctionAnalysisManager &Analyses) {
    WhittleHost Host{Builder, Analyses};
    switch (Pass.Run(State.get(), wrap(&M), wrap(F), &Host)) {
    case WhittleChangedNothing:
      return PreservedAnalyses::all();
    case WhittleChangedInstructions:
      return F ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::none();
    default:
      return PreservedAnalyses::none();
    }
  }
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) { return run(*F.getParent(), &F, Analyses); }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    return run(M, nullptr, Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
  }
};

// Made on demand: a static constructor would call into LLVM before the version check.
cl::opt<std::string> *CommandLineOption;

thread_local bool SkipsOptionalPasses;

WhittlePhase phaseOf(bool, ThinOrFullLTOPhase Phase) __attribute__((unused));
WhittlePhase phaseOf(bool, ThinOrFullLTOPhase Phase) {
  if (Phase == ThinOrFullLTOPhase::None)
    return WhittlePhaseCompile;
  bool Pre = Phase == ThinOrFullLTOPhase::ThinLTOPreLink || Phase == ThinOrFullLTOPhase::FullLTOPreLink;
  return Pre ? WhittlePhasePreLink : WhittlePhasePostLink;
}

// A host that does not pass the phase still shows one: post-link pipelines have no start.
WhittlePhase phaseOf(bool Started) __attribute__((unused));
WhittlePhase phaseOf(bool Started) { return Started ? WhittlePhaseUnknown : WhittlePhasePostLink; }

template <typename Manager> bool parse(PassBuilder &Builder, Manager &Passes, WhittleText Pipeline, WhittleSink Sink) {
  Error Failure = Builder.parsePassPipeline(Passes, view(Pipeline));
  if (!Failure)
    return true;
  write(Sink, toString(std::move(Failure)));
  return false;
}

} // namespace

// LLVM's own model takes a pass's name from its type, and all Rust passes have one type.
template <typename Unit, typename Analyses>
struct llvm::detail::PassModel<Unit, RustPass, Analyses> final : PassConcept<Unit, Analyses> {
  RustPass Rust;

  explicit PassModel(RustPass Rust) : Rust(std::move(Rust)) {}
  PreservedAnalyses run(Unit &IR, Analyses &Manager) override { return Rust.run(IR, Manager); }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) override { OS << view(Rust.Pass.Spelling); }
  StringRef name() const override { return view(Rust.Pass.Name); }
  bool isRequired() const override { return Rust.Pass.Required; }
};

uint32_t WhittlePluginApiVersion() { return LLVM_PLUGIN_API_VERSION; }

void WhittleRegisterCommandLineOption() {
  // Another copy of Whittle in this process may have registered it.
  if (cl::Option *Known = cl::getRegisteredOptions().lookup("whittle-options"))
    CommandLineOption = static_cast<cl::opt<std::string> *>(Known);
  else
    CommandLineOption = new cl::opt<std::string>("whittle-options", cl::value_desc("pass<options>,..."),
                                                 cl::desc("Options of the passes that Whittle adds by itself"));
}

WhittleText WhittleCommandLineOption() { return text(CommandLineOption ? StringRef(*CommandLineOption) : ""); }

void WhittleRegisterCallbacks(WhittlePassBuilder *Opaque, WhittleCallbacks Rust) {
  PassBuilder &PB = *reinterpret_cast<PassBuilder *>(Opaque);
  using Inner = ArrayRef<PassBuilder::PipelineElement>;
  PB.registerPipelineParsingCallback([&PB, Rust](StringRef Element, ModulePassManager &Passes, Inner Nested) {
    WhittleSlot Slot{PB, &Passes, nullptr};
    return Nested.empty() && Rust.Parse(text(Element), &Slot);
  });
  PB.registerPipelineParsingCallback([&PB, Rust](StringRef Element, FunctionPassManager &Passes, Inner Nested) {
    WhittleSlot Slot{PB, nullptr, &Passes};
    return Nested.empty() && Rust.Parse(text(Element), &Slot);
  });

  auto Extend = [Rust](WhittlePoint Point, WhittlePhase Phase, OptimizationLevel Level, WhittleSlot Slot) {
    Rust.Extend(Point, Phase, whittle::isOptimizing(Level), &Slot);
  };
  auto AmongFunctionPasses = [&PB, Extend](WhittlePoint Point) {
    return [&PB, Extend, Point](FunctionPassManager &Passes, OptimizationLevel Level) {
      Extend(Point, WhittlePhaseUnknown, Level, {PB, nullptr, &Passes});
    };
  };
  PB.registerScalarOptimizerLateEPCallback(AmongFunctionPasses(WhittleAtScalarOptimizerLate));
  PB.registerVectorizerStartEPCallback(AmongFunctionPasses(WhittleAtVectorizerStart));
  auto Started = std::make_shared<bool>(false);
  PB.registerPipelineStartEPCallback([Started](ModulePassManager &, OptimizationLevel) { *Started = true; });
  PB.registerPipelineEarlySimplificationEPCallback(
      [&PB, Extend, Started](ModulePassManager &Passes, OptimizationLevel Level, auto... Phase) {
        Extend(WhittleAtEarlySimplification, phaseOf(*Started, Phase...), Level, {PB, &Passes, nullptr});
      });
  PB.registerOptimizerLastEPCallback(
      [&PB, Extend, Started](ModulePassManager &Passes, OptimizationLevel Level, auto... Phase) {
        Extend(WhittleAtOptimizerLast, phaseOf(std::exchange(*Started, false), Phase...), Level, {PB, &Passes, nullptr});
      });
  auto InFullLto = [&PB, Extend](WhittlePoint Point) {
    return [&PB, Extend, Point](ModulePassManager &Passes, OptimizationLevel Level) {
      Extend(Point, WhittlePhasePostLink, Level, {PB, &Passes, nullptr});
    };
  };
  PB.registerFullLinkTimeOptimizationEarlyEPCallback(InFullLto(WhittleAtFullLtoEarly));
  PB.registerFullLinkTimeOptimizationLastEPCallback(InFullLto(WhittleAtFullLtoLast));
  if (auto *Instrumentation = PB.getPassInstrumentationCallbacks())
    Instrumentation->registerShouldRunOptionalPassCallback([](StringRef, auto) { return !SkipsOptionalPasses; });
}

void WhittleSkipOptionalPasses(bool On) { SkipsOptionalPasses = On; }

void WhittleRegisterPassName(WhittlePassBuilder *Builder, WhittleText Name) {
  if (auto *Instrumentation = reinterpret_cast<PassBuilder *>(Builder)->getPassInstrumentationCallbacks())
    Instrumentation->addClassToPassName(view(Name), view(Name));
}

bool WhittleAddPass(WhittleSlot *Slot, WhittlePass Pass) {
  RustPass Rust{Pass, {Pass.State, Pass.Drop}, Slot->Builder};
  if (Slot->Functions && !Pass.PerFunction)
    return false;
  if (Slot->Functions)
    Slot->Functions->addPass(std::move(Rust));
  else if (Pass.PerFunction)
    Slot->Modules->addPass(createModuleToFunctionPassAdaptor(std::move(Rust)));
  else
    Slot->Modules->addPass(std::move(Rust));
  return true;
}

void WhittleInitializeTargets() {
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
}

bool WhittleRunPipeline(LLVMModuleRef Ref, WhittleText Pipeline, void (*Register)(WhittlePassBuilder *),
                        const WhittleObserver *Observer, WhittleSink Error) {
  Module &M = *unwrap(Ref);
  std::string Unknown;
  std::unique_ptr<TargetMachine> Machine;
  if (const Target *Known = TargetRegistry::lookupTarget(M.getTargetTriple(), Unknown))
    Machine.reset(Known->createTargetMachine(M.getTargetTriple(), "", "", {}, std::nullopt));

  PassInstrumentationCallbacks Instrumentation;
  OptNoneInstrumentation SkipOptNone(/*DebugLogging=*/false);
  SkipOptNone.registerCallbacks(Instrumentation);
  if (Observer)
    observe(Instrumentation, *Observer);
  PassBuilder Builder(Machine.get(), {}, std::nullopt, &Instrumentation);
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  if (Register)
    Register(reinterpret_cast<WhittlePassBuilder *>(&Builder));
  Builder.registerLoopAnalyses(Loops);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerModuleAnalyses(Modules);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);

  ModulePassManager Passes;
  if (!parse(Builder, Passes, Pipeline, Error))
    return false;
  Passes.run(M, Modules);
  return true;
}

bool WhittleRunOnFunction(WhittleHost *Host, LLVMValueRef F, WhittleText Pipeline, WhittleSink Error) {
  FunctionPassManager Passes;
  if (!parse(Host->Builder, Passes, Pipeline, Error))
    return false;
  WhittleForgetAnalyses(Host, F);
  Passes.run(*unwrap<Function>(F), Host->Analyses);
  return true;
}

void WhittleForgetAnalyses(WhittleHost *Host, LLVMValueRef F) {
  Host->Analyses.clear(*unwrap<Function>(F), unwrap(F)->getName());
}

bool WhittleWantsRemarks(LLVMContextRef Ref, const char *Pass) {
  LLVMContext &Context = *unwrap(Ref);
  return Context.getLLVMRemarkStreamer() || Context.getDiagHandlerPtr()->isAnyRemarkEnabled(Pass);
}

void WhittleEmitRemark(const char *Pass, bool Applied, WhittleText Name, LLVMBasicBlockRef Ref, LLVMMetadataRef Location,
                       WhittleText Message) {
  const BasicBlock *Block = unwrap(Ref);
  DebugLoc At(cast_or_null<DILocation>(unwrap(Location)));
  if (Applied)
    Block->getContext().diagnose(OptimizationRemark(Pass, view(Name), At, Block) << view(Message));
  else
    Block->getContext().diagnose(OptimizationRemarkMissed(Pass, view(Name), At, Block) << view(Message));
}

void WhittleFail(WhittleText Message, bool IsBug) {
  if (IsBug)
    report_fatal_error(view(Message), /*gen_crash_diag=*/false);
  errs() << ("error: " + view(Message) + "\n").str();
  // Removes unfinished output. Destructors must not run, since other threads may be compiling.
  sys::RunInterruptHandlers();
  std::_Exit(1);
}
