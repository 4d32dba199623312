; A 64-bit loop counter never passes 5000. With a 32-bit layout (opt -mtriple=riscv32)
; @f should keep no i64 phi or add; main must return 0. No layout is fixed here, so that lli can run it.
; RUN: %opt -passes=whittle-narrow -S -mtriple=riscv32 %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: %opt -passes=whittle-narrow -data-layout=e-n32 -S %s | grep -v '^target datalayout' | lli

; CHECK-LABEL: @f(
; CHECK-NOT: i64
; CHECK: %i = phi i32
; CHECK-NOT: i64
; CHECK: %i1 = add nuw nsw i32 %i, 1
; CHECK-NEXT: icmp ult i32 %i1, 5000

@sink = global i32 0

define i32 @f(i32 %seed) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i1, %loop ]
  %low = trunc i64 %i to i32
  %v = xor i32 %low, %seed
  store volatile i32 %v, ptr @sink
  %i1 = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i1, 5000
  br i1 %more, label %loop, label %done
done:
  ret i32 %v
}

define i32 @main() {
  %r0 = call i32 @f(i32 1)
  %bad0 = icmp ne i32 %r0, 4998
  %any0 = or i1 false, %bad0
  %rc = zext i1 %any0 to i32
  ret i32 %rc
}
