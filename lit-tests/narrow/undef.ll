; Two reads of a value that may be undef need not agree. A fact that needs them to is paid for with a freeze.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=freeze < %t.ll
; RUN: check-narrow prove %s %t.ll

; The prover knows the difference.
; RUN: sed 's/freeze i16 %%a/or i16 %%a, 0/' %t.ll > %t.thawed.ll
; RUN: not check-narrow prove %s %t.thawed.ll 2>&1 | FileCheck %s --check-prefix=THAWED
; THAWED: counterexample for @selected:

target datalayout = "e-n8"

; CHECK-LABEL: @selected(
; CHECK: freeze i16 %a
; CHECK: %q = udiv i8
define i16 @selected(i16 %a) {
  %small = icmp ult i16 %a, 100
  %x = select i1 %small, i16 %a, i16 9
  %y = add i16 %x, 100
  %q = udiv i16 %y, 7
  ret i16 %q
}

; CHECK-LABEL: @defined(
; CHECK: %q = udiv i8
define i16 @defined(i16 noundef %a) {
  %small = icmp ult i16 %a, 100
  %x = select i1 %small, i16 %a, i16 9
  %q = udiv i16 %x, 7
  ret i16 %q
}

; A branch on undef is undefined, so what it shows holds for every read.
; CHECK-LABEL: @branched(
; CHECK: %q = udiv i8
define i16 @branched(i16 %a) {
  %small = icmp ult i16 %a, 100
  br i1 %small, label %yes, label %no
yes:
  %q = udiv i16 %a, 7
  ret i16 %q
no:
  ret i16 0
}

; The fact is not needed.
; CHECK-LABEL: @small_anyway(
; CHECK: %q = udiv i8
define i16 @small_anyway(i8 %a) {
  %wide = zext i8 %a to i16
  %small = icmp ult i16 %wide, 100
  %x = select i1 %small, i16 %wide, i16 9
  %q = udiv i16 %x, 7
  ret i16 %q
}

; CHECK-LABEL: @square(
; CHECK: freeze i4 %a
; CHECK: %q = udiv i8
define i16 @square(i4 %a) {
  %x = sext i4 %a to i16
  %y = shl i16 %x, 1
  %z = add i16 %y, 1
  %p = mul i16 %z, %z
  %q = udiv i16 %p, 7
  ret i16 %q
}

; CHECK-LABEL: @spread(
; CHECK: freeze i8 %a
; CHECK: %q = udiv i8
define i16 @spread(i8 %a, i8 %b, i8 %c) {
  %high = call i8 @llvm.umax.i8(i8 %a, i8 %b)
  %low = call i8 @llvm.umin.i8(i8 %c, i8 %a)
  %x = zext i8 %high to i16
  %y = zext i8 %low to i16
  %d = sub i16 %x, %y
  %q = sdiv i16 %d, 7
  ret i16 %q
}

; CHECK-LABEL: @unrelated_spread(
; CHECK: %q = sdiv i16
define i16 @unrelated_spread(i8 %a, i8 %b, i8 %c, i8 %e) {
  %high = call i8 @llvm.umax.i8(i8 %a, i8 %b)
  %low = call i8 @llvm.umin.i8(i8 %c, i8 %e)
  %x = zext i8 %high to i16
  %y = zext i8 %low to i16
  %d = sub i16 %x, %y
  %q = sdiv i16 %d, 7
  ret i16 %q
}

; Frozen poison may be any number, so a small one will do.
; CHECK-LABEL: @frozen(
; CHECK: %f = freeze i8
; CHECK: %q = sdiv i8
define i16 @frozen(i8 %a) {
  %x = sext i8 %a to i16
  %f = freeze i16 %x
  %q = sdiv i16 %f, 7
  ret i16 %q
}

; CHECK-LABEL: @frozen_and_large(
; CHECK: %f = freeze i16
; CHECK: %q = sdiv i16
define i16 @frozen_and_large(i9 %a) {
  %x = sext i9 %a to i16
  %f = freeze i16 %x
  %q = sdiv i16 %f, 7
  ret i16 %q
}
