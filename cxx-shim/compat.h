// Every difference between the supported LLVM versions.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/TargetParser/Triple.h>
#if LLVM_VERSION_MAJOR >= 22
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

#if LLVM_VERSION_MAJOR >= 21
inline void setTriple(llvm::Module &M, const llvm::Triple &Triple) { M.setTargetTriple(Triple); }
#else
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
