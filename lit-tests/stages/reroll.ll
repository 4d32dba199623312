; RUN: %opt -passes='whittle-reroll<no-cost>' -S %s | FileCheck %s
; RUN: %runs 'whittle-reroll<no-cost>' %s
target triple = "x86_64-unknown-linux-gnu"

; CHECK: @calls.table = internal unnamed_addr constant [4 x i8] c"\07c\03*"
; CHECK-NOT: .table =
@sum = global i32 0

define void @note(i32 %x) noinline {
  %old = load i32, ptr @sum
  %scaled = mul i32 %old, 3
  %new = add i32 %scaled, %x
  store i32 %new, ptr @sum
  ret void
}

; CHECK-LABEL: @calls(
; CHECK: [[I:%.+]] = phi i64 [ 0,
; CHECK: getelementptr [1 x i8], ptr @calls.table, i64 [[I]]
; CHECK: call void @note(
; CHECK-NOT: call
; CHECK: icmp eq i64 %{{.+}}, 4
define void @calls() {
  call void @note(i32 7)
  call void @note(i32 99)
  call void @note(i32 3)
  call void @note(i32 42)
  ret void
}

; The sums are grouped in four ways, the first address has no GEP, and each turn needs the two results before it.
; CHECK-LABEL: @recurrence(
; CHECK-COUNT-3: = phi
; CHECK: load
; CHECK-NOT: {{load|nsw}}
; CHECK: store
; CHECK-NOT: store
; CHECK: ret i32
define i32 @recurrence(ptr %p, i32 %a, i32 %b) {
  %w0 = load i32, ptr %p
  %s0 = add nsw i32 %a, %b
  %c = add i32 %s0, %w0
  store i32 %c, ptr %p
  %p1 = getelementptr i8, ptr %p, i64 4
  %w1 = load i32, ptr %p1
  %s1 = add i32 %w1, %c
  %d = add i32 %b, %s1
  store i32 %d, ptr %p1
  %p2 = getelementptr i32, ptr %p, i64 2
  %w2 = load i32, ptr %p2
  %s2 = add i32 %c, %w2
  %e = add i32 %s2, %d
  store i32 %e, ptr %p2
  %p3 = getelementptr i8, ptr %p2, i64 4
  %w3 = load i32, ptr %p3
  %s3 = add i32 %e, %d
  %f = add i32 %w3, %s3
  store i32 %f, ptr %p3
  %r = mul i32 %f, %e
  %q = sub i32 %r, %f
  ret i32 %q
}

; Code with a section of its own may run while the memory that holds constants cannot be read.
; CHECK-LABEL: @placed(
; CHECK-NOT: .table
define void @placed() section ".text.ram" {
  call void @note(i32 7)
  call void @note(i32 99)
  call void @note(i32 3)
  call void @note(i32 42)
  ret void
}

; CHECK-LABEL: @divisors(
; CHECK-NOT: phi
define i32 @divisors(i32 %x) {
  %a = udiv i32 %x, 3
  %b = udiv i32 %a, 5
  %c = udiv i32 %b, 7
  %d = udiv i32 %c, 9
  ret i32 %d
}

; CHECK-LABEL: @nomerge(
; CHECK-NOT: phi
define void @nomerge() {
  call void @note(i32 1) nomerge
  call void @note(i32 2) nomerge
  call void @note(i32 3) nomerge
  call void @note(i32 4) nomerge
  ret void
}

; CHECK-LABEL: @delay(
; CHECK-NOT: phi
define void @delay() {
  call void asm sideeffect "nop", ""()
  call void asm sideeffect "nop", ""()
  call void asm sideeffect "nop", ""()
  call void asm sideeffect "nop", ""()
  ret void
}

; CHECK-LABEL: @main(
@words = global [4 x i32] [i32 10, i32 20, i32 30, i32 40]
define i32 @main() {
  call void @calls()
  %sum = load i32, ptr @sum
  %r = call i32 @recurrence(ptr @words, i32 1, i32 2)
  %both = add i32 %sum, %r
  ; 1131, and 153 * 78 - 153
  %wrong = icmp ne i32 %both, 12912
  %status = zext i1 %wrong to i32
  ret i32 %status
}
