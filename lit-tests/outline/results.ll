; Differing constants and callees become parameters, one for those that vary together. Results return in registers.
; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s
; RUN: %runs 'whittle-outline<no-cost>' %s

; CHECK-LABEL: define i32 @a(
; CHECK-NEXT:    [[PAIR:%.*]] = tail call { i32, i32 } @{{[^ (]*}}.outlined(i32 %x, i32 3, ptr @twice)
; CHECK-NEXT:    [[FIRST:%.*]] = extractvalue { i32, i32 } [[PAIR]], 0
; CHECK-NEXT:    [[SECOND:%.*]] = extractvalue { i32, i32 } [[PAIR]], 1
; CHECK-NEXT:    sub i32 [[SECOND]], [[FIRST]]
; CHECK-LABEL: define i32 @b(
; CHECK-NEXT:    @{{[^ (]*}}.outlined(i32 %x, i32 5, ptr @negate)
; CHECK:       define internal { i32, i32 } @{{[^ (]*}}.outlined(i32 %0, i32 %1, ptr %2)
; CHECK-NEXT:    [[SUM:%.*]] = add i32 %0, %1
; CHECK-NEXT:    [[PRODUCT:%.*]] = mul i32 [[SUM]], %1
; CHECK-NEXT:    [[MIXED:%.*]] = xor i32 [[PRODUCT]], 64
; CHECK-NEXT:    call i32 %2(i32 [[MIXED]])

define dso_local i32 @twice(i32 %v) { %r = shl i32 %v, 1  ret i32 %r }
define dso_local i32 @negate(i32 %v) "nooutline" { %r = sub i32 0, %v  ret i32 %r }

define i32 @a(i32 %x) {
  %sum = add i32 %x, 3
  %product = mul i32 %sum, 3
  %mixed = xor i32 %product, 64
  %called = call i32 @twice(i32 %mixed)
  %r = sub i32 %called, %sum
  ret i32 %r
}

define i32 @b(i32 %x) {
  %sum = add i32 %x, 5
  %product = mul i32 %sum, 5
  %mixed = xor i32 %product, 64
  %called = call i32 @negate(i32 %mixed)
  %r = sdiv i32 %called, %sum
  ret i32 %r
}

define i32 @main() "nooutline" {
  %a = call i32 @a(i32 1)
  %b = call i32 @b(i32 1)
  %both = mul i32 %a, %b
  %wrong = icmp ne i32 %both, -2220
  %code = zext i1 %wrong to i32
  ret i32 %code
}
