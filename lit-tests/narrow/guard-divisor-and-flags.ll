; The divisor is non-zero in i32 but its low byte is zero, so the division may not be done in i8.
; abs(-128) is fine in i32 but poison in i8 if the flag is kept; so is the nsw add. main must return 0.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: check-narrow prove %s %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli

; CHECK: %q = udiv i16
; CHECK: %a = call i8 @llvm.abs.i8(i8 %v, i1 false)
; CHECK-NEXT: %s = add i8 %a, %bias

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i8 @quot(i8 %n, i8 %k) {
  %wn = zext i8 %n to i32
  %wk = zext i8 %k to i32
  %k1 = add nuw nsw i32 %wk, 1
  %q = udiv i32 %wn, %k1
  %r = trunc i32 %q to i8
  ret i8 %r
}

define i8 @mag(i8 %v, i8 %bias) {
  %wv = sext i8 %v to i32
  %wb = sext i8 %bias to i32
  %a = call i32 @llvm.abs.i32(i32 %wv, i1 true)
  %s = add nsw i32 %a, %wb
  %r = trunc i32 %s to i8
  ret i8 %r
}

define i32 @main() {
  %r0 = call i8 @quot(i8 77, i8 -1)
  %bad0 = icmp ne i8 %r0, 0
  %any0 = or i1 false, %bad0
  %r1 = call i8 @mag(i8 -128, i8 -1)
  %bad1 = icmp ne i8 %r1, 127
  %any1 = or i1 %any0, %bad1
  %r2 = call i8 @mag(i8 100, i8 100)
  %bad2 = icmp ne i8 %r2, -56
  %any2 = or i1 %any1, %bad2
  %rc = zext i1 %any2 to i32
  ret i32 %rc
}
