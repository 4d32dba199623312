; Each function just fails the condition of one rule. `cargo xtask fuzz narrow-faults` shows that z3 would notice.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: check-narrow prove %s %t.ll | count 7

target datalayout = "e-n8"

define i16 @arm_may_be_undef(i16 %a) {
  %small = icmp ult i16 %a, 100
  %x = select i1 %small, i16 %a, i16 9
  %y = add i16 %x, 100
  %q = udiv i16 %y, 7
  ret i16 %q
}

define i16 @factor_may_be_undef(i4 %a) {
  %x = sext i4 %a to i16
  %y = shl i16 %x, 1
  %z = add i16 %y, 1
  %p = mul i16 %z, %z
  %q = udiv i16 %p, 7
  ret i16 %q
}

; The value is poison or small, but once frozen it may be large.
define i16 @frozen_poison(i8 noundef %a) {
  %x = zext i8 %a to i16
  %sum = add nuw i16 %x, -16
  %low = xor i16 %sum, -1
  %f = freeze i16 %low
  %q = add nuw nsw i16 %f, 100
  %r = udiv i16 %q, 7
  %is_small = icmp ult i16 %f, 200
  %s = select i1 %is_small, i16 %r, i16 0
  ret i16 %s
}

define i16 @two_minima(i8 noundef %a, i8 noundef %b, i8 noundef %c) {
  %first = call i8 @llvm.umin.i8(i8 %a, i8 %b)
  %second = call i8 @llvm.umin.i8(i8 %c, i8 %a)
  %x = zext i8 %first to i16
  %y = zext i8 %second to i16
  %d = sub i16 %x, %y
  %q = sdiv i16 %d, 7
  ret i16 %q
}

define <2 x i8> @clamped_below_only(<2 x i8> noundef %a, <2 x i8> noundef %b) {
  %x = sext <2 x i8> %a to <2 x i16>
  %y = sext <2 x i8> %b to <2 x i16>
  %sum = add <2 x i16> %x, %y
  %low = call <2 x i16> @llvm.smax.v2i16(<2 x i16> %sum, <2 x i16> zeroinitializer)
  %r = trunc <2 x i16> %low to <2 x i8>
  ret <2 x i8> %r
}

define i8 @more_than_the_sign(i8 noundef %a) {
  %x = sext i8 %a to i16
  %top = lshr i16 %x, 13
  %r = trunc i16 %top to i8
  ret i8 %r
}

define i8 @quadrupled(i8 noundef %a) {
  %x = zext i8 %a to i16
  %more = shl i16 %x, 2
  %clipped = call i16 @llvm.umin.i16(i16 %more, i16 255)
  %r = trunc i16 %clipped to i8
  ret i8 %r
}
