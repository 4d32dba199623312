// Reads a module, and reports what is wrong with it without ending the process.
#include "support.h"
#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/AutoUpgrade.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;
using namespace whittle;

namespace {

// LLVM's upgrade of debug info aborts on an invalid module, so this comes first.
bool verify(Module &M, bool IsUpgraded, raw_ostream &Errors) {
  std::string Findings;
  raw_string_ostream Stream(Findings);
  bool BrokenDebugInfo = false;
  if (verifyModule(M, &Stream, &BrokenDebugInfo)) {
    Errors << M.getModuleIdentifier() << ": invalid IR: " << Findings;
    return false;
  }
  if (BrokenDebugInfo || (!IsUpgraded && getDebugMetadataVersionFromModule(M) != DEBUG_METADATA_VERSION))
    UpgradeDebugInfo(M);
  return true;
}

std::unique_ptr<Module> parseText(MemoryBufferRef Input, LLVMContext &Context, raw_ostream &Errors) {
  // The lexer needs a terminating null.
  SourceMgr Sources;
  unsigned Id = Sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBufferCopy(Input.getBuffer(), Input.getBufferIdentifier()), SMLoc());
  auto M = std::make_unique<Module>(Input.getBufferIdentifier(), Context);
  SMDiagnostic Failure;
  if (LLParser(Sources.getMemoryBuffer(Id)->getBuffer(), Sources, Failure, M.get(), nullptr, Context)
          .Run(/*UpgradeDebugInfo=*/false)) {
    Failure.print(nullptr, Errors, /*ShowColors=*/false);
    return nullptr;
  }
  return M;
}

Expected<std::unique_ptr<Module>> readBitcode(MemoryBufferRef Input, size_t Index, LLVMContext &Context) {
  Expected<std::vector<BitcodeModule>> Modules = getBitcodeModuleList(Input);
  if (!Modules)
    return Modules.takeError();
  if (Index >= Modules->size())
    return createStringError(inconvertibleErrorCode(), "the bitcode holds no module");
  return (*Modules)[Index].parseModule(Context);
}

std::unique_ptr<Module> parseBitcode(MemoryBufferRef Input, size_t Index, LLVMContext &Context, raw_ostream &Errors) {
  Expected<std::unique_ptr<Module>> M = readBitcode(Input, Index, Context);
  if (M)
    return std::move(*M);
  Errors << Input.getBufferIdentifier() << ": " << toString(M.takeError());
  return nullptr;
}

} // namespace

size_t WhittleCountModules(WhittleText Bitcode) {
  auto Modules = expectedToOptional(getBitcodeModuleList({view(Bitcode), ""}));
  return Modules ? Modules->size() : 0;
}

bool WhittleParseModule(LLVMContextRef Context, WhittleText Text, size_t Index, WhittleText Name,
                        LLVMModuleRef *Result, WhittleSink Error) {
  StringRef Input = view(Text);
  std::string Message;
  raw_string_ostream Errors(Message);
  bool IsBitcode = Input.size() >= 4 && isBitcode(Input.bytes_begin(), Input.bytes_end());
  std::unique_ptr<Module> M = IsBitcode ? parseBitcode({Input, view(Name)}, Index, *unwrap(Context), Errors)
                                        : parseText({Input, view(Name)}, *unwrap(Context), Errors);
  if (!M || !verify(*M, /*IsUpgraded=*/IsBitcode, Errors)) {
    write(Error, Message);
    return false;
  }
  *Result = wrap(M.release());
  return true;
}
