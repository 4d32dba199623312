; Types, constants and control flow that need care. The checker does not model these.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll

@global = global i32 0
declare i64 @thrower()
declare i32 @__CxxFrameHandler3(...)

; CHECK-LABEL: @very_wide(
; CHECK-NEXT: %s = lshr i128 %a, 100
; CHECK-NEXT: %q = udiv i128 %s, %b
; CHECK-NEXT: %m = xor i128 %q, 1
define i128 @very_wide(i128 %a, i128 %b) {
  %x = zext i128 %a to i512
  %y = zext i128 %b to i512
  %s = lshr i512 %x, 100
  %q = udiv i512 %s, %y
  %m = xor i512 %q, u0x100000000000000000000000000000001
  %r = trunc i512 %m to i128
  ret i128 %r
}

; CHECK-LABEL: @very_wide_carry(
; CHECK: lshr i256
define i128 @very_wide_carry(i128 %a) {
  %x = zext i128 %a to i256
  %sum = add i256 %x, %x
  %s = lshr i256 %sum, 1
  %r = trunc i256 %s to i128
  ret i128 %r
}

; CHECK-LABEL: @odd_width(
; CHECK-NEXT: %m = mul i33 %a, %a
define i33 @odd_width(i33 %a) {
  %x = sext i33 %a to i71
  %m = mul i71 %x, %x
  %r = trunc i71 %m to i33
  ret i33 %r
}

; CHECK-LABEL: @scalable(
; CHECK-NEXT: %m = mul <vscale x 4 x i8> %v, %v
define <vscale x 4 x i8> @scalable(<vscale x 4 x i8> %v) {
  %x = zext <vscale x 4 x i8> %v to <vscale x 4 x i32>
  %m = mul <vscale x 4 x i32> %x, %x
  %r = trunc <vscale x 4 x i32> %m to <vscale x 4 x i8>
  ret <vscale x 4 x i8> %r
}

; CHECK-LABEL: @expression(
; CHECK-NEXT: %sum = add i16 %a, {{.*}}@global
; CHECK-NEXT: %any = xor i16 %sum, undef
define i16 @expression(i16 %a) {
  %x = zext i16 %a to i64
  %sum = add i64 %x, ptrtoint (ptr @global to i64)
  %any = xor i64 %sum, undef
  %r = trunc i64 %any to i16
  ret i16 %r
}

; This extension of a constant does not fold.
; CHECK-LABEL: @extended_expression(
; CHECK-NEXT: %x = zext i8 ptrtoint (ptr @global to i8) to i16
; CHECK-NEXT: %m = mul i16 %x, %x
define i16 @extended_expression() {
  %x = zext i8 ptrtoint (ptr @global to i8) to i64
  %m = mul i64 %x, %x
  %r = trunc i64 %m to i16
  ret i16 %r
}

; CHECK-LABEL: @declared_range(
; CHECK: udiv i32
define i64 @declared_range(ptr %p, i32 %b) {
  %x = load i64, ptr %p, !range !0
  %y = zext i32 %b to i64
  %q = udiv i64 %x, %y
  ret i64 %q
}

; CHECK-LABEL: @unreachable_code(
; CHECK: %p = phi i8 [ %a, %entry ], [ poison, %dead ]
define i8 @unreachable_code(i8 %a) {
entry:
  %x = zext i8 %a to i32
  br label %join
dead:
  %self = add i32 %self, %p
  br label %join
join:
  %p = phi i32 [ %x, %entry ], [ %self, %dead ]
  %r = trunc i32 %p to i8
  ret i8 %r
}

; No cast can follow an invoke, or stand in the block of a catchswitch.
; CHECK-LABEL: @no_room(
; CHECK: %got = phi i64 [ %thrown, %entry ]
; CHECK: %either = phi i64
; CHECK-NEXT: catchswitch
define i8 @no_room(i8 %a, ptr %out) personality ptr @__CxxFrameHandler3 {
entry:
  %x = zext i8 %a to i64
  %thrown = invoke i64 @thrower() to label %next unwind label %dispatch
next:
  %got = phi i64 [ %thrown, %entry ]
  %r = trunc i64 %got to i8
  invoke i64 @thrower() to label %done unwind label %dispatch
dispatch:
  %either = phi i64 [ %x, %entry ], [ 7, %next ]
  %switch = catchswitch within none [label %catch] unwind to caller
catch:
  %pad = catchpad within %switch []
  store i64 %either, ptr %out
  unreachable
done:
  ret i8 %r
}

!0 = !{i64 0, i64 100000}
