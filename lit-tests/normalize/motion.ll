; What may move towards its use, and what may not.
; RUN: %opt -passes=whittle-normalize -S %s | FileCheck %s
; RUN: check-normalize verify %s

declare void @unknown()
declare i32 @reads(ptr) nounwind willreturn memory(read)
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @may_spin(i32) nounwind memory(none)
declare i32 @vote(i32) convergent nounwind willreturn memory(none)
declare i32 @setjmp(ptr) returns_twice
@local = thread_local global i32 0

; CHECK-LABEL: @sinks(
; CHECK: alloca
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: udiv i32 %a0, 3
; CHECK-NEXT: store
define void @sinks(i32 %x) {
  %third = udiv i32 %x, 3
  call void @unknown()
  %slot = alloca i32
  store i32 %third, ptr %slot
  ret void
}

; CHECK-LABEL: @traps(
; CHECK: store
; CHECK-NEXT: udiv
; CHECK-NEXT: call i32 @pure
; CHECK-NEXT: call i32 @may_spin
define i32 @traps(i32 %x, i32 %y, ptr %p) {
  %ratio = udiv i32 %x, %y
  %other = call i32 @pure(i32 %x)
  store i32 0, ptr %p
  %unused = call i32 @may_spin(i32 %x)
  %result = sub i32 %ratio, %other
  ret i32 %result
}

; CHECK-LABEL: @reads_stay(
; CHECK: call i32 @reads
; CHECK-NEXT: load i32
; CHECK-NEXT: store
define i32 @reads_stay(ptr %p, ptr %q) {
  %first = load i32, ptr %p
  %second = call i32 @reads(ptr %p)
  store i32 0, ptr %q
  %result = sub i32 %second, %first
  ret i32 %result
}

; CHECK-LABEL: @ordered(
; CHECK: load volatile i32, ptr %a0
; CHECK-NEXT: load volatile i32, ptr %a1
; CHECK-NEXT: load atomic i32, ptr %a0
; CHECK-NEXT: load atomic i32, ptr %a1
; CHECK-NEXT: call i32 @vote(i32 1)
; CHECK-NEXT: call i32 @vote(i32 2)
; CHECK-NEXT: asm sideeffect "one"
; CHECK-NEXT: asm sideeffect "two"
define [8 x i32] @ordered(ptr %p, ptr %q) {
  %a = load volatile i32, ptr %p
  %b = load volatile i32, ptr %q
  %c = load atomic i32, ptr %p unordered, align 4
  %d = load atomic i32, ptr %q unordered, align 4
  %e = call i32 @vote(i32 1)
  %f = call i32 @vote(i32 2)
  %g = call i32 asm sideeffect "one", "=r"() nounwind willreturn memory(none)
  %h = call i32 asm sideeffect "two", "=r"() nounwind willreturn memory(none)
  %r0 = insertvalue [8 x i32] poison, i32 %h, 0
  %r1 = insertvalue [8 x i32] %r0, i32 %g, 1
  %r2 = insertvalue [8 x i32] %r1, i32 %f, 2
  %r3 = insertvalue [8 x i32] %r2, i32 %e, 3
  %r4 = insertvalue [8 x i32] %r3, i32 %d, 4
  %r5 = insertvalue [8 x i32] %r4, i32 %c, 5
  %r6 = insertvalue [8 x i32] %r5, i32 %b, 6
  %r7 = insertvalue [8 x i32] %r6, i32 %a, 7
  ret [8 x i32] %r7
}

; CHECK-LABEL: @twice(
; CHECK: add
; CHECK-NEXT: @setjmp
define i32 @twice(i32 %x, ptr %buffer) {
  %next = add i32 %x, 1
  %again = call i32 @setjmp(ptr %buffer)
  ret i32 %next
}

; A coroutine may resume on another thread.
; CHECK-LABEL: @suspends(
; CHECK: @llvm.threadlocal.address
; CHECK-NEXT: @llvm.coro.suspend
define ptr @suspends() presplitcoroutine {
  %mine = call ptr @llvm.threadlocal.address.p0(ptr @local)
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  ret ptr %mine
}

; A collector may move the object.
; CHECK-LABEL: @collected(
; CHECK: ptrtoint
; CHECK-NEXT: call void @unknown
define i64 @collected(ptr addrspace(1) %object) gc "statepoint-example" {
  %address = ptrtoint ptr addrspace(1) %object to i64
  call void @unknown()
  ret i64 %address
}

; CHECK-LABEL: @deoptimizes(
; CHECK: add
; CHECK-NEXT: @llvm.experimental.deoptimize
; CHECK-NEXT: ret
define i32 @deoptimizes(i32 %x) {
  %unused = add i32 %x, 1
  %result = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %result
}
declare i32 @llvm.experimental.deoptimize.i32(...)

; CHECK-LABEL: @converges(
; CHECK-NEXT: bb
; CHECK-NEXT: @llvm.experimental.convergence.entry
; CHECK-NEXT: alloca
define i32 @converges(i32 %x) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %slot = alloca i32
  %result = call i32 @vote(i32 %x) [ "convergencectrl"(token %token) ]
  ret i32 %result
}
