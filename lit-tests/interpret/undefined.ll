; Each kind of undefined behaviour, and what the interpreter refuses.
; RUN: check-interpret calls %s | FileCheck %s

@pair = global [2 x i32] zeroinitializer, align 4
@fixed = constant i8 7
@kept = global ptr null
@text = constant [3 x i8] c"%d\00"

; CHECK: divide_by_zero: undefined behaviour: a division by zero
define void @divide_by_zero() {
  %r = udiv i8 1, 0
  ret void
}

; CHECK: divide_by_poison: undefined behaviour: a division by poison
define void @divide_by_poison() {
  %r = urem i8 1, poison
  ret void
}

; CHECK: divide_least: undefined behaviour: a signed division that overflows
define void @divide_least() {
  %r = sdiv i8 -128, -1
  ret void
}

; CHECK: branch_on_poison: undefined behaviour: a branch on poison
; CHECK: the poison comes from @branch_on_poison: %p = add nsw
define void @branch_on_poison() {
  %p = add nsw i8 127, 1
  %c = icmp eq i8 %p, 0
  br i1 %c, label %a, label %a
a:
  ret void
}

; CHECK: branch_on_uninitialized: undefined behaviour: a branch on an uninitialized
define void @branch_on_uninitialized() {
  %s = alloca i8
  %v = load i8, ptr %s
  switch i8 %v, label %a []
a:
  ret void
}

; CHECK: unreachable: undefined behaviour: reaching 'unreachable'
define void @unreachable() {
  unreachable
never:
  ret void
}

; CHECK: assume: undefined behaviour: an 'llvm.assume' that does not hold
define void @assume() {
  call void @llvm.assume(i1 false)
  ret void
}

; CHECK: indirect_branch: undefined behaviour: an indirectbr to a block that it does not list
define void @indirect_branch() {
  indirectbr ptr blockaddress(@indirect_branch, %b), [label %a]
a:
  br label %b
b:
  ret void
}

; CHECK: null: undefined behaviour: an access through a null pointer
define void @null() {
  %v = load i8, ptr null
  ret void
}

; CHECK: wild: undefined behaviour: an access to no object
define void @wild() {
  store i8 0, ptr inttoptr (i64 65536 to ptr)
  ret void
}

; CHECK: out_of_bounds: undefined behaviour: an access out of bounds: 4 bytes at offset 8 of an object of 8
define void @out_of_bounds() {
  %p = getelementptr i8, ptr @pair, i64 8
  store i32 0, ptr %p
  ret void
}

; CHECK: misaligned: undefined behaviour: a misaligned access
define void @misaligned() {
  %v = load i64, ptr @pair, align 8
  ret void
}

; CHECK: constant: undefined behaviour: a write to a constant
define void @constant() {
  store i8 1, ptr @fixed
  ret void
}

; CHECK: after_free: undefined behaviour: an access to freed memory
define void @after_free() {
  %p = call ptr @malloc(i64 4)
  call void @free(ptr %p)
  store i8 0, ptr %p
  ret void
}

; CHECK: double_free: undefined behaviour: a double free
define void @double_free() {
  %p = call ptr @malloc(i64 4)
  call void @free(ptr %p)
  call void @free(ptr %p)
  ret void
}

; CHECK: free_variable: undefined behaviour: a free of what malloc did not return
define void @free_variable() {
  call void @free(ptr @pair)
  ret void
}

; CHECK: after_return: undefined behaviour: an access to a stack slot whose function has returned
define void @after_return() {
  %p = call ptr @slot()
  store i8 0, ptr %p
  ret void
}

; CHECK: after_lifetime: undefined behaviour: a write to a stack slot outside its lifetime
define void @after_lifetime() {
  %s = alloca i8
  call void @llvm.lifetime.start.p0(i64 1, ptr %s)
  call void @llvm.lifetime.end.p0(i64 1, ptr %s)
  store i8 0, ptr %s
  ret void
}

; CHECK: overlap: undefined behaviour: a memcpy between bytes that overlap
define void @overlap() {
  %p = getelementptr i8, ptr @pair, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @pair, i64 4, i1 false)
  ret void
}

; CHECK: strict_aliasing: undefined behaviour: a load of "float" from what was stored as "int"
define void @strict_aliasing() {
  store i32 1, ptr @pair, !tbaa !4
  %v = load float, ptr @pair, !tbaa !5
  ret void
}

; CHECK: noundef_argument: undefined behaviour: 'noundef' on poison
define void @noundef_argument() {
  call void @take(ptr noundef poison)
  ret void
}

; CHECK: noundef_load: undefined behaviour: a 'noundef' value that breaks its
define void @noundef_load() {
  %v = load i8, ptr @fixed, !range !6, !noundef !{}
  ret void
}

; CHECK: dereferenceable: undefined behaviour: a pointer that is not 'dereferenceable(9)'
define void @dereferenceable() {
  call void @take(ptr dereferenceable(9) @pair)
  ret void
}

; CHECK: readonly: undefined behaviour: a write through a 'readonly' parameter
define void @readonly() {
  call void @write(ptr readonly @pair)
  ret void
}

; CHECK: writeonly: undefined behaviour: a read through a 'writeonly'
define void @writeonly() {
  call void @read(ptr writeonly @pair)
  ret void
}

; CHECK: noalias: undefined behaviour: an access that breaks 'noalias'
define void @noalias() {
  call void @write(ptr noalias @pair)
  ret void
}

; CHECK: capture: undefined behaviour: a store of a pointer that was promised not to be captured
define void @capture() {
  call void @keep(ptr nocapture @pair)
  ret void
}

; CHECK: effects: undefined behaviour: an access that 'memory(...)' rules out
define void @effects() {
  call void @write(ptr @pair) memory(read)
  ret void
}

; CHECK: tail: undefined behaviour: a 'tail' call that uses its caller's stack
define void @tail() {
  %s = alloca i8
  tail call void @write(ptr %s)
  ret void
}

; CHECK: noreturn: undefined behaviour: a return from a 'noreturn' function
define void @noreturn() {
  call void @take(ptr null) noreturn
  ret void
}

; CHECK: returned: undefined behaviour: a result that is not the 'returned' argument
define void @returned() {
  %r = call i8 @one(i8 2)
  ret void
}

; CHECK: convention: undefined behaviour: a call with the wrong calling convention
define void @convention() {
  call fastcc void @take(ptr null)
  ret void
}

; CHECK: call_type: undefined behaviour: a call whose type is not that of the function
define void @call_type() {
  call void @take(i8 0)
  ret void
}

; CHECK: extension: undefined behaviour: a call and a function that disagree on 'zeroext' or 'signext'
define void @extension() {
  %r = call signext i8 @one(i8 1)
  ret void
}

; CHECK: call_variable: undefined behaviour: a call through a pointer that is no function
define void @call_variable() {
  call void @pair()
  ret void
}

; CHECK: by_value: undefined behaviour: a 'byval' argument for a parameter that is not
define void @by_value() {
  call void @take(ptr byval(i32) @pair)
  ret void
}

; CHECK: library_types: undefined behaviour: a call of @free with the wrong types
define void @library_types() {
  call void @free()
  ret void
}

; CHECK: format: undefined behaviour: a format whose argument is missing
define void @format() {
  %n = call i32 (ptr, ...) @printf(ptr @text)
  ret void
}

; CHECK: dead_jump: undefined behaviour: a longjmp into a function that has returned
define void @dead_jump() {
  %b = alloca [200 x i8]
  call void @set(ptr %b)
  call void @longjmp(ptr %b, i32 1)
  ret void
}

; CHECK: unknown_function: the interpreter does not know the function @socket
define void @unknown_function() {
  call void @socket()
  ret void
}

; CHECK: assembly: the interpreter does not know inline assembly
define void @assembly() {
  call void asm "nop", ""()
  ret void
}

; CHECK: endless: it has not ended after 10000 steps
define void @endless() {
  br label %a
a:
  br label %a
never:
  ret void
}

define internal i8 @one(i8 returned %x) {
  ret i8 1
}
define internal void @take(ptr %p) {
  ret void
}
define internal ptr @slot() {
  %s = alloca i8
  ret ptr %s
}
define internal void @read(ptr %p) {
  %v = load i8, ptr %p
  ret void
}
define internal void @write(ptr %p) {
  store i8 1, ptr %p
  store i8 2, ptr @pair
  ret void
}
define internal void @keep(ptr %p) {
  store ptr %p, ptr @kept
  ret void
}
define internal void @set(ptr %p) {
  %r = call i32 @setjmp(ptr %p)
  ret void
}

declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @printf(ptr, ...)
declare i32 @setjmp(ptr)
declare void @longjmp(ptr, i32)
declare void @socket()
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{i8 0, i8 2}
