; An edge that one member alone takes goes past the guard at its target.
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s
; RUN: %runs 'whittle-merge<no-cost>' %s

; CHECK-LABEL: define internal i32 @{{[^ (]*}}.merged(
; CHECK: store volatile i32 77, ptr @port
; CHECK-NEXT: br label %[[OWN:[0-9]+]]
; CHECK: {{^}}[[OWN]]:
; CHECK-NEXT: load volatile i8, ptr @port

@port = global i32 0

define i32 @first(i32 %x) {
  store volatile i32 1, ptr @port
  store volatile i32 2, ptr @port
  store volatile i32 3, ptr @port
  %small = icmp ult i32 %x, 5
  br i1 %small, label %side, label %join
side:
  store volatile i16 4, ptr @port
  store volatile i32 77, ptr @port
  br label %join
join:
  %own = load volatile i8, ptr @port
  store volatile i32 %x, ptr @port
  %a = load volatile i32, ptr @port
  %b = mul i32 %a, 3
  %c = xor i32 %b, 1
  ret i32 %c
}

define i32 @second(i32 %x) {
  store volatile i32 1, ptr @port
  store volatile i32 2, ptr @port
  store volatile i32 3, ptr @port
  br label %join
join:
  %own = load volatile i16, ptr @port
  store volatile i32 %x, ptr @port
  %a = load volatile i32, ptr @port
  %b = mul i32 %a, 3
  %c = xor i32 %b, 1
  ret i32 %c
}

define i32 @main() {
  %a = call i32 @first(i32 2)
  %b = call i32 @first(i32 9)
  %c = call i32 @second(i32 4)
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  %wrong = sub i32 %sum, 46
  ret i32 %wrong
}
