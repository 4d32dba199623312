; Pipelines print back as they were written, and LLVM's instrumentation sees each pass by its name.
; RUN: %opt -passes='whittle-shrink<no-cost;skip=a*>,whittle-narrow,print<whittle-similarity><summary>' \
; RUN:   -print-pipeline-passes -disable-output %s | FileCheck %s --check-prefix=PRINTED
; PRINTED: whittle-shrink<no-cost;skip=a*>,function(whittle-narrow),print<whittle-similarity><summary>

; RUN: %opt -passes='default<O2>' -print-pipeline-passes -disable-output %s | FileCheck %s --check-prefix=DEFAULT
; DEFAULT: whittle-narrow{{.*}}loop-vectorize{{.*}}whittle-shrink<size-only;per-file
; RUN: %opt -passes='default<O0>' -print-pipeline-passes -disable-output %s | not grep whittle

; RUN: %opt -passes=whittle-outline -print-after=whittle-outline -disable-output %s 2>&1 | FileCheck %s --check-prefix=AFTER
; AFTER: IR Dump After whittle-outline

; RUN: %opt -passes='whittle-merge,whittle-outline' -opt-bisect-limit=1 -disable-output %s 2>&1 | FileCheck %s --check-prefix=BISECT
; BISECT: BISECT: running pass (1) whittle-merge
; BISECT: BISECT: NOT running pass (2) whittle-outline

; A pass that changes nothing keeps the analyses.
; RUN: %opt -passes='function(require<domtree>),whittle-shrink,function(require<domtree>)' -debug-pass-manager \
; RUN:   -disable-output %s 2>&1 | grep 'Running analysis: DominatorTreeAnalysis' | count 1

; A pass that never joins by itself runs last when a host's options name it.
; RUN: env WHITTLE_OPTIONS=whittle-normalize %clang -O0 -Wno-override-module -S -emit-llvm %s -o - | FileCheck %s --check-prefix=NAMED
; NAMED: define i32 @f(i32 %a0)

define i32 @f(i32 %x) {
  ret i32 %x
}
