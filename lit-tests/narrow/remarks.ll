; RUN: %opt -passes=whittle-narrow -pass-remarks=whittle -pass-remarks-missed=whittle -disable-output %s 2>&1 | FileCheck %s
; RUN: not %opt -passes='whittle-narrow<fast>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=OPTION
; OPTION: unknown option 'fast'; the valid ones are [no-]neutral, [no-]vectorize

target datalayout = "e-n16:32"

; CHECK: narrowed 2 instructions from i32 to i16
define i16 @narrowed(i16 %a) {
  %x = zext i16 %a to i32
  %m = mul i32 %x, %x
  %r = trunc i32 %m to i16
  ret i16 %r
}

; CHECK-NEXT: kept i32 and not i16: %q reads %k, which may need 17 bits
define i16 @divisor(i16 %a) {
  %x = zext i16 %a to i32
  %k = add i32 %x, 1
  %q = udiv i32 %x, %k
  %r = trunc i32 %q to i16
  ret i16 %r
}

; CHECK-NEXT: kept i32 and not i16: %s may shift by 31
define i16 @amount(i32 %a, i32 %by) {
  %s = shl i32 %a, %by
  %r = trunc i32 %s to i16
  ret i16 %r
}

; CHECK-NEXT: kept i32 and not i16: 32 bits of %sum are used
define i16 @shared(i32 %a, ptr %p) {
  %sum = add i32 %a, %a
  store i32 %sum, ptr %p
  %r = trunc i32 %sum to i16
  ret i16 %r
}

; CHECK-NEXT: kept i16 and not i8: the target has no such type
define i8 @illegal(i16 %a) {
  %sum = add i16 %a, %a
  %r = trunc i16 %sum to i8
  ret i8 %r
}

; CHECK-NEXT: kept i32 and not i16: it would be no cheaper
define i16 @two_casts_for_one(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %r = trunc i32 %sum to i16
  ret i16 %r
}
