; Functions that read alike to the matcher, but where one does something undefined that the other does not.
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s
; RUN: %runs 'whittle-merge<no-cost>' %s

; The load feeds only an assumption, and the twin may be given a null pointer.
; CHECK-LABEL: define i32 @assuming(
; CHECK-NEXT:    %r = mul i32 %x, 3
define i32 @assuming(ptr %p, i32 %x) {
  %v = load i32, ptr %p
  %c = icmp ne i32 %v, 0
  call void @llvm.assume(i1 %c)
  %r = mul i32 %x, 3
  ret i32 %r
}

; CHECK-NOT: @plain
define internal i32 @plain(ptr %p, i32 %x) {
  %r = mul i32 %x, 3
  ret i32 %r
}

; Arithmetic keeps its side of a change of rounding mode.
; CHECK-LABEL: define float @before(
; CHECK-LABEL: define float @after(
; CHECK-NOT:     @before
; CHECK:         ret float
define float @before(ptr %mode, float %x) {
  %r = fadd float %x, %x
  call void @llvm.x86.sse.ldmxcsr(ptr %mode)
  ret float %r
}

define float @after(ptr %mode, float %x) {
  call void @llvm.x86.sse.ldmxcsr(ptr %mode)
  %r = fadd float %x, %x
  ret float %r
}

define i32 @main() {
  %r = call i32 @plain(ptr null, i32 0)
  ret i32 %r
}
