// Runs a module in this process.
#include "support.h"
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>

using namespace llvm;
using namespace whittle;

namespace {

Error runMain(StringRef Bitcode, bool Optimize, WhittleSink Ready, int &Status) {
  auto Context = std::make_unique<LLVMContext>();
  auto M = parseBitcodeFile({Bitcode, ""}, *Context);
  if (!M)
    return M.takeError();
  auto Machine = orc::JITTargetMachineBuilder::detectHost();
  if (!Machine)
    return Machine.takeError();
  Machine->setCodeGenOptLevel(Optimize ? CodeGenOptLevel::Default : CodeGenOptLevel::None);
  auto Made = orc::LLJITBuilder().setJITTargetMachineBuilder(*Machine).create();
  if (!Made)
    return Made.takeError();
  // The C library may still hold pointers into the code when this returns.
  orc::LLJIT &Jit = *Made->release();
  (*M)->setDataLayout(Jit.getDataLayout());
  if (Error Failure = Jit.addIRModule({std::move(*M), std::move(Context)}))
    return Failure;
  auto Main = Jit.lookup("main");
  if (!Main)
    return Main.takeError();
  write(Ready, "");
  if (Error Failure = Jit.initialize(Jit.getMainJITDylib()))
    return Failure;
  char Name[] = "a.out", *Arguments[] = {Name, nullptr};
  Status = Main->toPtr<int(int, char **, char **)>()(1, Arguments, Arguments + 1);
  return Jit.deinitialize(Jit.getMainJITDylib());
}

} // namespace

bool WhittleRunMain(WhittleText Bitcode, bool Optimize, WhittleSink Ready, int *Status, WhittleSink Sink) {
  Error Failure = runMain(view(Bitcode), Optimize, Ready, *Status);
  if (!Failure)
    return true;
  write(Sink, toString(std::move(Failure)));
  return false;
}
