; The alignment of an element-wise atomic copy is required, so it is never dropped to make two copies one.
; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s

; CHECK: call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr align 4 %{{.}}, ptr align 4 %

define void @a(ptr %p, ptr %q) unnamed_addr {
  store volatile i32 1, ptr %q
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr align 4 %p, ptr align 4 %q, i32 16, i32 4)
  store volatile i32 2, ptr %q
  ret void
}

define void @b(ptr %p, ptr %q) unnamed_addr {
  store volatile i32 1, ptr %q
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr align 8 %p, ptr align 8 %q, i32 16, i32 4)
  store volatile i32 2, ptr %q
  ret void
}
