; RUN: whittle reduce %s --crash-codegen -o - 2> %t.log | FileCheck %s --check-prefix=OWN
; RUN: FileCheck %s --check-prefix=LOG --input-file %t.log
; RUN: whittle reduce %s --crash-codegen=x86_64 -o %t.ll -j 2 && FileCheck %s --input-file %t.ll --implicit-check-not=triple
; RUN: not --crash llc -mtriple=x86_64 %t.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=LOG
; RUN: whittle reduce %s --crash='instcombine<max-iterations=0;verify-fixpoint>' -o - | FileCheck %s --check-prefix=PASS

; LOG: LLVM ERROR: Cannot select: intrinsic %llvm.aarch64.hint
; OWN: call void @llvm.aarch64.hint(i32 {{[0-9]}})
; PASS: define
; PASS-NOT: hint

target triple = "x86_64-unknown-linux-gnu"

; The second intrinsic fails in the same place, with another message.
; CHECK:      define void @f{{[0-9]*}}() {
; CHECK-NEXT:   call void @llvm.aarch64.hint(i32 {{[0-9]}})
; CHECK-NEXT:   ret void
define i32 @first(i32 %x) {
  %y = add i32 %x, 0
  call void @llvm.aarch64.hint(i32 1)
  ret i32 %y
}

define void @second() {
  call void @llvm.aarch64.clrex()
  ret void
}
