; Saturated sums, high products and paired fields, on vectors as the vectorizers leave them.
; RUN: %opt -passes='whittle-narrow<no-neutral;late>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: check-narrow prove %s %t.ll

target triple = "x86_64-linux-gnu"
target datalayout = "e-n8:16:32:64"

; CHECK-LABEL: @saturated(
; CHECK: %sum = call <8 x i16> @llvm.sadd.sat
; CHECK: %scaled = ashr <8 x i16>
define <8 x i8> @saturated(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %sum = add nsw <8 x i32> %x, %y
  %scaled = ashr exact <8 x i32> %sum, splat (i32 7)
  %low = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %scaled, <8 x i32> zeroinitializer)
  %both = call <8 x i32> @llvm.umin.v8i32(<8 x i32> %low, <8 x i32> splat (i32 255))
  %r = trunc <8 x i32> %both to <8 x i8>
  ret <8 x i8> %r
}

; One more bit of the shift, and the clamp no longer hides the overflow.
; CHECK-LABEL: @overflow_shows(
; CHECK: %sum = add nsw <8 x i32>
define <8 x i8> @overflow_shows(<8 x i16> noundef %a, <8 x i16> noundef %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %sum = add nsw <8 x i32> %x, %y
  %scaled = ashr <8 x i32> %sum, splat (i32 8)
  %low = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %scaled, <8 x i32> zeroinitializer)
  %both = call <8 x i32> @llvm.umin.v8i32(<8 x i32> %low, <8 x i32> splat (i32 255))
  %r = trunc <8 x i32> %both to <8 x i8>
  ret <8 x i8> %r
}

; CHECK-LABEL: @lifted(
; CHECK: shl <8 x i16>
; CHECK: lshr <8 x i32> {{.*}}16
; CHECK: %r = call <8 x i16> @llvm.umin
define <8 x i16> @lifted(<8 x i8> noundef %a) {
  %x = zext <8 x i8> %a to <8 x i32>
  %p = mul <8 x i32> %x, splat (i32 1025)
  %high = lshr <8 x i32> %p, splat (i32 4)
  %r = call <8 x i32> @llvm.umin.v8i32(<8 x i32> %high, <8 x i32> splat (i32 999))
  %t = trunc <8 x i32> %r to <8 x i16>
  ret <8 x i16> %t
}

; CHECK-LABEL: @no_room_to_lift(
; CHECK: %r = call <8 x i32> @llvm.umin
define <8 x i16> @no_room_to_lift(<8 x i8> noundef %a) {
  %x = zext <8 x i8> %a to <8 x i32>
  %p = mul <8 x i32> %x, splat (i32 4097)
  %high = lshr <8 x i32> %p, splat (i32 4)
  %r = call <8 x i32> @llvm.umin.v8i32(<8 x i32> %high, <8 x i32> splat (i32 999))
  %t = trunc <8 x i32> %r to <8 x i16>
  ret <8 x i16> %t
}

declare void @use(...)

; CHECK-LABEL: @pixels(
; CHECK: freeze <8 x i8> %all
; CHECK: %b = and <2 x i16>
; CHECK: %g = lshr <2 x i16>
; CHECK: %r = ashr <2 x i16>
; CHECK: %a = ashr <2 x i16>
; CHECK: %other = zext <2 x i8>
define void @pixels(ptr %p) {
  %all = load <8 x i8>, ptr %p
  %f0 = shufflevector <8 x i8> %all, <8 x i8> poison, <2 x i32> <i32 0, i32 4>
  %f1 = shufflevector <8 x i8> %all, <8 x i8> poison, <2 x i32> <i32 1, i32 5>
  %f2 = shufflevector <8 x i8> %all, <8 x i8> poison, <2 x i32> <i32 2, i32 6>
  %f3 = shufflevector <8 x i8> %all, <8 x i8> poison, <2 x i32> <i32 3, i32 7>
  %uneven = shufflevector <8 x i8> %all, <8 x i8> poison, <2 x i32> <i32 1, i32 4>
  %b = zext <2 x i8> %f0 to <2 x i16>
  %g = zext <2 x i8> %f1 to <2 x i16>
  %r = sext <2 x i8> %f2 to <2 x i16>
  %a = sext <2 x i8> %f3 to <2 x i16>
  %other = zext <2 x i8> %uneven to <2 x i16>
  call void (...) @use(<2 x i16> %b, <2 x i16> %g, <2 x i16> %r, <2 x i16> %a, <2 x i16> %other)
  ret void
}

; CHECK-LABEL: @signs(
; CHECK: %bit = lshr <8 x i16> %difference, {{.*}}15
; CHECK: %mask = ashr <8 x i16> %difference, {{.*}}15
define <8 x i16> @signs(<8 x i8> noundef %a, <8 x i8> noundef %b) {
  %x = zext <8 x i8> %a to <8 x i32>
  %y = zext <8 x i8> %b to <8 x i32>
  %difference = sub <8 x i32> %x, %y
  %bit = lshr <8 x i32> %difference, splat (i32 31)
  %mask = ashr <8 x i32> %difference, splat (i32 31)
  %flipped = xor <8 x i32> %difference, %mask
  %size = add <8 x i32> %flipped, %bit
  %r = trunc <8 x i32> %size to <8 x i16>
  ret <8 x i16> %r
}

; CHECK-LABEL: @doubled(
; CHECK: @llvm.uadd.sat.v16i8(<16 x i8> %a, <16 x i8> %a)
define <16 x i8> @doubled(<16 x i8> noundef %a) {
  %x = zext <16 x i8> %a to <16 x i32>
  %twice = shl <16 x i32> %x, splat (i32 1)
  %clipped = call <16 x i32> @llvm.umin.v16i32(<16 x i32> %twice, <16 x i32> splat (i32 255))
  %r = trunc <16 x i32> %clipped to <16 x i8>
  ret <16 x i8> %r
}

; CHECK-LABEL: @quadrupled(
; CHECK-NOT: uadd.sat
; CHECK: ret
define <16 x i8> @quadrupled(<16 x i8> noundef %a) {
  %x = zext <16 x i8> %a to <16 x i32>
  %more = shl <16 x i32> %x, splat (i32 2)
  %clipped = call <16 x i32> @llvm.umin.v16i32(<16 x i32> %more, <16 x i32> splat (i32 255))
  %r = trunc <16 x i32> %clipped to <16 x i8>
  ret <16 x i8> %r
}
