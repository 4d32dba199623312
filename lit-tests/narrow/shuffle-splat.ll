; A wide scalar is broadcast and multiplied into widened lanes; only 16 bits per lane are kept.
; @f should keep no <4 x i64> multiply; main must return 0.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: check-narrow prove %s %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli

; CHECK-NOT: x i64>
; CHECK: %p = mul <4 x i16> %biased, %all

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <4 x i16> @f(<4 x i16> %v, i64 %gain) {
  %w = zext <4 x i16> %v to <4 x i64>
  %biased = add <4 x i64> %w, splat (i64 9)
  %one = insertelement <4 x i64> poison, i64 %gain, i32 0
  %all = shufflevector <4 x i64> %one, <4 x i64> poison, <4 x i32> zeroinitializer
  %p = mul <4 x i64> %biased, %all
  %r = trunc <4 x i64> %p to <4 x i16>
  ret <4 x i16> %r
}

define i16 @lane() {
  %v = call <4 x i16> @f(<4 x i16> <i16 0, i16 1, i16 -1, i16 3>, i64 4294967299)
  %r = extractelement <4 x i16> %v, i32 2
  ret i16 %r
}

define i32 @main() {
  %r0 = call i16 @lane()
  %bad0 = icmp ne i16 %r0, 24
  %any0 = or i1 false, %bad0
  %rc = zext i1 %any0 to i32
  ret i32 %rc
}
