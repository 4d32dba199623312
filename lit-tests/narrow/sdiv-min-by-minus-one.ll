; @f divides two sign-extended i32 values in i128: i64 is enough, but i32 is NOT (the minimum divided by -1).
; @g has a dividend that a branch proves small. Both should lose the i128 division; main must return 0.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli

; CHECK: %q = sdiv i64
; CHECK: %q = udiv i64

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i64 @f(i32 %a, i32 %b) {
  %wa = sext i32 %a to i128
  %wb = sext i32 %b to i128
  %q = sdiv i128 %wa, %wb
  %r = trunc i128 %q to i64
  ret i64 %r
}

define i64 @g(i128 %a, i64 %b) {
entry:
  %small = icmp ult i128 %a, 1000000000000
  br i1 %small, label %fast, label %refuse
fast:
  %wb = zext i64 %b to i128
  %q = udiv i128 %a, %wb
  %r = trunc i128 %q to i64
  ret i64 %r
refuse:
  ret i64 -1
}

define i32 @main() {
  %r0 = call i64 @f(i32 -2147483648, i32 -1)
  %bad0 = icmp ne i64 %r0, 2147483648
  %any0 = or i1 false, %bad0
  %r1 = call i64 @g(i128 999999999999, i64 9)
  %bad1 = icmp ne i64 %r1, 111111111111
  %any1 = or i1 %any0, %bad1
  %rc = zext i1 %any1 to i32
  ret i32 %rc
}
