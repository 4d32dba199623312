; The back end would end the process on AVX2 code that does not name its features, so such a module is only estimated.
; RUN: %opt -passes=whittle-shrink -pass-remarks-missed=whittle-share -disable-output %s 2>&1 | FileCheck %s
; CHECK: by estimate: a function does not name the target features that it needs

; RUN: sed 's/nounwind/"target-features"="+avx2"/' %s | %opt -passes=whittle-shrink -pass-remarks=whittle-summary \
; RUN:   -disable-output 2>&1 | FileCheck %s --check-prefix=MEASURED
; MEASURED: the module's code goes from

; RUN: sed 's/x86_64-unknown-linux-gnu/lanai/' %s | %opt -passes=whittle-shrink -pass-remarks-missed=whittle-share \
; RUN:   -disable-output 2>&1 | FileCheck %s --check-prefix=OTHER
; OTHER: by estimate: this host has no back end that can try code for the target

target triple = "x86_64-unknown-linux-gnu"

define <32 x i8> @shuffle(<32 x i8> %a, <32 x i8> %b) nounwind {
  %r = call <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8> %a, <32 x i8> %b)
  ret <32 x i8> %r
}
