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
bool verify(Module &M, raw_ostream &Errors) {
  std::string Findings;
  raw_string_ostream Stream(Findings);
  bool BrokenDebugInfo = false;
  if (verifyModule(M, &Stream, &BrokenDebugInfo)) {
    Errors << M.getModuleIdentifier() << ": invalid IR: " << Findings;
    return false;
  }
  if (BrokenDebugInfo || getDebugMetadataVersionFromModule(M) != DEBUG_METADATA_VERSION)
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

std::unique_ptr<Module> parseBitcode(MemoryBufferRef Input, LLVMContext &Context, raw_ostream &Errors) {
  Expected<std::unique_ptr<Module>> M = parseBitcodeFile(Input, Context);
  if (M)
    return std::move(*M);
  Errors << Input.getBufferIdentifier() << ": " << toString(M.takeError());
  return nullptr;
}

} // namespace

bool WhittleParseModule(LLVMContextRef Context, WhittleText Text, WhittleText Name, LLVMModuleRef *Result,
                        WhittleSink Error) {
  StringRef Input = view(Text);
  std::string Message;
  raw_string_ostream Errors(Message);
  auto Parse = Input.size() >= 4 && isBitcode(Input.bytes_begin(), Input.bytes_end()) ? parseBitcode : parseText;
  std::unique_ptr<Module> M = Parse({Input, view(Name)}, *unwrap(Context), Errors);
  if (!M || !verify(*M, Errors)) {
    write(Error, Message);
    return false;
  }
  *Result = wrap(M.release());
  return true;
}
