; RUN: %opt -passes='whittle-delta<operands-to-args>' -S %s -o %t.ll
; RUN: FileCheck %s --input-file %t.ll --implicit-check-not=undef --implicit-check-not=poison
; RUN: opt -disable-output %t.ll

%pair = type { i32, [4 x i32] }

@global = global i32 0
@type = external constant ptr
; CHECK: @table = constant ptr @values
@table = constant ptr @values

declare void @use(...)
declare i32 @personality(...)

; One parameter for each distinct value, with its name. Parameters and plain constants stay.
; CHECK:      define internal fastcc zeroext i8 @values(i32 signext %n, ptr %local, ptr %global, i32 %sum, ptr %0) #0 section "s" !note
; CHECK-NEXT:   %local{{[0-9]+}} = alloca i32
; CHECK-NEXT:   %sum{{[0-9]+}} = add i32 %n, 5
; CHECK-NEXT:   store i32 %n, ptr %local
; CHECK-NEXT:   store i32 %n, ptr %global
; CHECK-NEXT:   store i32 %sum, ptr %local
; CHECK-NEXT:   store i32 %sum, ptr %0
; CHECK-NEXT:   tail call fastcc zeroext i8 @values(i32 signext %sum, ptr null, ptr null, i32 0, ptr null)
define internal fastcc zeroext i8 @values(i32 signext %n) noinline section "s" !note !0 {
  %local = alloca i32
  %sum = add i32 %n, 5
  store i32 %n, ptr %local
  store i32 %n, ptr @global
  store i32 %sum, ptr %local
  store i32 %sum, ptr getelementptr (i8, ptr @global, i64 1)
  tail call fastcc zeroext i8 @values(i32 signext %sum)
  ret i8 1
}

; A call keeps its bundles, attributes and metadata. One of another type is no call of this function.
; CHECK:      define void @caller(i32 %x) personality ptr @personality
; CHECK-NEXT:   %r = invoke fastcc zeroext i8 @values(i32 signext %x, ptr null, ptr null, i32 0, ptr null) #[[#]] [ "deopt"(i32 %x) ]
; CHECK-NEXT:     to label %next unwind label %pad, !note
; CHECK:        call void @values(float 1.0
; CHECK-NEXT:   call void (i32, ptr, ...) @variadic(i32 1, ptr null, i8 zeroext 2)
; CHECK:        catch ptr @type
define void @caller(i32 %x) personality ptr @personality {
  %r = invoke fastcc zeroext i8 @values(i32 signext %x) cold ["deopt"(i32 %x)] to label %next unwind label %pad, !note !0
next:
  call void @values(float 1.0)
  call void (i32, ...) @variadic(i32 1, i8 zeroext 2)
  ret void
pad:
  %caught = landingpad { ptr, i32 } catch ptr @type
  unreachable
}

; CHECK:      define void @variadic(i32 %x, ptr %variadic, ...)
; CHECK-NEXT:   call void (...) @use(ptr %variadic)
define void @variadic(i32 %x, ...) {
  call void (...) @use(ptr @variadic)
  ret void
}

; CHECK:      define i32 @phi(i32 %x, i32 %y, i32 %merged)
; CHECK:        phi i32 [ %y, %entry ], [ %y, %entry ]
define i32 @phi(i32 %x) {
entry:
  %y = add i32 %x, 1
  switch i32 %x, label %join [ i32 1, label %join ]
join:
  %merged = phi i32 [ %y, %entry ], [ %y, %entry ]
  ret i32 %merged
}

; CHECK:      define void @fixed_operands(ptr %p) {
; CHECK:        call void %callee()
; CHECK-NEXT:   getelementptr %pair, ptr %p, i32 0, i32 1, i32 2
; CHECK-NEXT:   call ptr @llvm.threadlocal.address.p0(ptr @local)
; CHECK-NEXT:   call void @llvm.lifetime.start.p0({{.*}}ptr %slot)
; CHECK-NEXT:   store ptr null, ptr %error
; CHECK:        "convergencectrl"(token %token)
@local = thread_local global i32 0
define void @fixed_operands(ptr %p) {
  %slot = alloca i32
  %error = alloca swifterror ptr
  %callee = load ptr, ptr %p
  call void %callee()
  %field = getelementptr %pair, ptr %p, i32 0, i32 1, i32 2
  call ptr @llvm.threadlocal.address.p0(ptr @local)
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  store ptr null, ptr %error
  %token = call token @llvm.experimental.convergence.anchor()
  call void (...) @use() convergent ["convergencectrl"(token %token)]
  ret void
}

; The types of both ends of a musttail call are bound to each other.
; CHECK:      define void @tail_target(ptr %p) {
; CHECK:      define void @tail_caller(ptr %p) {
define void @tail_target(ptr %p) {
  store ptr @global, ptr %p
  ret void
}
define void @tail_caller(ptr %p) {
  musttail call void @tail_target(ptr @global)
  ret void
}

; CHECK: attributes #0 = { noinline }
!0 = !{}
