// Compiles a module to an object file in memory.
#include "support.h"
#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;
using namespace whittle;

namespace {

struct Listener final : DiagnosticHandler {
  raw_ostream &Frames, &Errors;

  Listener(raw_ostream &Frames, raw_ostream &Errors) : Frames(Frames), Errors(Errors) {}
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (const auto *Frame = dyn_cast<DiagnosticInfoStackSize>(&Info)) {
      Frames << Frame->getStackSize() << ' ' << Frame->getFunction().getName() << '\n';
    } else if (Info.getSeverity() == DS_Error) {
      DiagnosticPrinterRawOStream Printer(Errors);
      Info.print(Printer);
      Errors << '\n';
    }
    return true;
  }
};

} // namespace

bool WhittleEmitObjectFile(void *Opaque, LLVMModuleRef Ref, bool MayOutline, WhittleSink Bytes, WhittleSink Frames,
                           WhittleSink Error) {
  TargetMachine &Machine = *static_cast<TargetMachine *>(Opaque);
  Module &M = *unwrap(Ref);
  Machine.Options.FunctionSections = Machine.Options.DataSections = Machine.Options.SeparateNamedSections = true;
  Machine.Options.EnableMachineOutliner &= MayOutline;
  // Only ELF has a section for frame sizes, but every back end can warn of them.
  for (Function &F : M)
    if (!F.isDeclaration())
      F.addFnAttr("warn-stack-size", "0");

  SmallString<0> Object, FrameLines, Errors;
  raw_svector_ostream ObjectStream(Object), FrameStream(FrameLines), ErrorStream(Errors);
  std::unique_ptr<DiagnosticHandler> Former = M.getContext().getDiagnosticHandler();
  M.getContext().setDiagnosticHandler(std::make_unique<Listener>(FrameStream, ErrorStream));
  legacy::PassManager Passes;
  if (Machine.addPassesToEmitFile(Passes, ObjectStream, nullptr, CodeGenFileType::ObjectFile))
    ErrorStream << "the back end writes no object files";
  else
    Passes.run(M);
  M.getContext().setDiagnosticHandler(std::move(Former));
  write(Bytes, Object);
  write(Frames, FrameLines);
  write(Error, Errors);
  return Errors.empty();
}

void WhittleInitializeDisassemblers() { InitializeAllDisassemblers(); }
