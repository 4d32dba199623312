; The members of one family are named only by the constants that the thunks of another pass.
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s

; CHECK-LABEL: define internal i32 @leaf_a(
; CHECK-NEXT:    call i32 @{{[^ (]*}}.merged
; CHECK-LABEL: define ptr @user_b(
; CHECK-NEXT:    call ptr @{{[^ (]*}}.merged{{.*}}, ptr @leaf_b)

define internal i32 @leaf_a(i32 %x) {
  %a = mul i32 %x, 3
  %b = xor i32 %a, %x
  %c = add i32 %b, 1
  ret i32 %c
}

define internal i32 @leaf_b(i32 %x) {
  %a = mul i32 %x, 5
  %b = xor i32 %a, %x
  %c = add i32 %b, 1
  ret i32 %c
}

define ptr @user_a(ptr %p) {
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %p
  store volatile ptr @leaf_a, ptr %p
  ret ptr %p
}

define ptr @user_b(ptr %p) {
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %p
  store volatile ptr @leaf_b, ptr %p
  ret ptr %p
}
