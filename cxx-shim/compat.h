// Every difference between the supported LLVM versions.
#pragma once

#include <llvm/Analysis/SimplifyQuery.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/Passes/OptimizationLevel.h>
#include <llvm/Support/InstructionCost.h>
#include <llvm/Target/TargetOptions.h>
#include <llvm/TargetParser/Triple.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#if LLVM_VERSION_MAJOR >= 22
// APFloat's inline code names this. Data binds on load, so an older host would fail before the version check.
asm(".weak _ZN4llvm11APFloatBase18semPPCDoubleDoubleE");
#endif

namespace llvm {
class LLVMTargetMachine;
class TargetMachine;
} // namespace llvm

namespace whittle {

#if LLVM_VERSION_MAJOR >= 23
inline llvm::ConstantRange signedRange(const llvm::Value *V, const llvm::DataLayout &Layout) {
  return llvm::computeConstantRange(V, /*ForSigned=*/true, llvm::SimplifyQuery(Layout));
}
inline std::string &stackUsageFile(llvm::TargetOptions &Options) { return Options.StackUsageFile; }
inline bool isElementwise(const llvm::AtomicRMWInst &Update) { return Update.isElementwise(); }
inline bool isOptimizing(llvm::OptimizationLevel Level) { return Level != llvm::OptimizationLevel::O0; }
inline std::string assemblyOf(const llvm::Module &M) {
  std::string Text;
  for (const llvm::Module::GlobalAsmFragment &Fragment : M.getModuleInlineAsm())
    Text += Fragment.Asm;
  return Text;
}
#else
inline llvm::ConstantRange signedRange(const llvm::Value *V, const llvm::DataLayout &) {
  return llvm::computeConstantRange(V, /*ForSigned=*/true);
}
inline std::string &stackUsageFile(llvm::TargetOptions &Options) { return Options.StackUsageOutput; }
inline bool isElementwise(const llvm::AtomicRMWInst &) { return false; }
// Here O0 is data, which binds on load. LLVM 23 lacks it, and would fail before the version check.
inline bool isOptimizing(llvm::OptimizationLevel Level) { return Level.getSpeedupLevel() > 0; }
inline std::string assemblyOf(const llvm::Module &M) { return M.getModuleInlineAsm(); }
#endif

// Tells a back end which library routines it may call. From 22 on, it otherwise assumes that there are none.
#if LLVM_VERSION_MAJOR >= 22
inline void addRuntimeLibrary(llvm::legacy::PassManager &Passes, const llvm::Triple &Triple,
                              const llvm::TargetOptions &Options) {
  Passes.add(new llvm::RuntimeLibraryInfoWrapper(Triple, Options.ExceptionModel, Options.FloatABIType,
                                                 Options.EABIVersion, Options.MCOptions.ABIName, Options.VecLib));
}
#else
inline void addRuntimeLibrary(llvm::legacy::PassManager &, const llvm::Triple &, const llvm::TargetOptions &) {}
#endif

#if LLVM_VERSION_MAJOR >= 21
inline int64_t wholeCost(llvm::InstructionCost Cost) { return Cost.getValue(); }
inline void setTriple(llvm::Module &M, const llvm::Triple &Triple) { M.setTargetTriple(Triple); }
#else
inline int64_t wholeCost(llvm::InstructionCost Cost) { return *Cost.getValue(); }
inline void setTriple(llvm::Module &M, const llvm::Triple &Triple) { M.setTargetTriple(Triple.str()); }
#endif

#if LLVM_VERSION_MAJOR >= 20
using CodeGenerator = llvm::TargetMachine;
inline bool hasSameSign(const llvm::ICmpInst &Compare) { return Compare.hasSameSign(); }
inline void setSameSign(llvm::ICmpInst &Compare, bool On) { Compare.setSameSign(On); }
#else
using CodeGenerator = llvm::LLVMTargetMachine;
inline bool hasSameSign(const llvm::ICmpInst &) { return false; }
inline void setSameSign(llvm::ICmpInst &, bool) {}
#endif

} // namespace whittle
