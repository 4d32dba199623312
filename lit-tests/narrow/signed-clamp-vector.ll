; A signed clamp between two sign-extended vectors, truncated back, fits the narrow lanes.
; @f should keep no <4 x i32> operation; main must return 0.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: check-narrow prove %s %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli

; CHECK-LABEL: @f(
; CHECK-NOT: x i32>
; CHECK: %in = call <4 x i8> @llvm.smin.v4i8
; CHECK-NEXT: ret

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <4 x i8> @f(<4 x i8> %v, <4 x i8> %lo, <4 x i8> %hi) {
  %wv = sext <4 x i8> %v to <4 x i32>
  %wl = sext <4 x i8> %lo to <4 x i32>
  %wh = sext <4 x i8> %hi to <4 x i32>
  %floor = call <4 x i32> @llvm.smin.v4i32(<4 x i32> %wl, <4 x i32> %wh)
  %ceil = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %wl, <4 x i32> %wh)
  %up = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %wv, <4 x i32> %floor)
  %in = call <4 x i32> @llvm.smin.v4i32(<4 x i32> %up, <4 x i32> %ceil)
  %r = trunc <4 x i32> %in to <4 x i8>
  ret <4 x i8> %r
}

define i32 @packed() {
  %v = call <4 x i8> @f(<4 x i8> <i8 -128, i8 127, i8 3, i8 0>, <4 x i8> <i8 -1, i8 -1, i8 9, i8 0>, <4 x i8> <i8 5, i8 5, i8 2, i8 0>)
  %r = bitcast <4 x i8> %v to i32
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @packed()
  %bad0 = icmp ne i32 %r0, 198143
  %any0 = or i1 false, %bad0
  %rc = zext i1 %any0 to i32
  ret i32 %rc
}
