; A lifetime marker must name an alloca, and not a value chosen between two.
; REQUIRES: llvm-22-or-newer
; RUN: %opt -passes='whittle-shrink<no-cost>' -S %s | FileCheck %s
; CHECK: call void @llvm.lifetime.start.p0(ptr %p)
; CHECK-NEXT: call void @a.outlined(ptr %p)
; CHECK-NEXT: call void @llvm.lifetime.end.p0(ptr %p)
declare void @use(ptr, i32)
declare void @other(i32)
define void @a(i64 %n, i32 %k) {
  %p = alloca i8, i64 %n
  call void @other(i32 1)
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @use(ptr %p, i32 1)
  call void @use(ptr %p, i32 2)
  call void @use(ptr %p, i32 3)
  call void @use(ptr %p, i32 4000)
  call void @use(ptr %p, i32 5000)
  call void @use(ptr %p, i32 6000)
  call void @llvm.lifetime.end.p0(ptr %p)
  ret void
}
define void @b(i64 %n, i32 %k) {
  %p = alloca i32, i64 %n
  call void @other(i32 1)
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @use(ptr %p, i32 1)
  call void @use(ptr %p, i32 2)
  call void @use(ptr %p, i32 3)
  call void @use(ptr %p, i32 4000)
  call void @use(ptr %p, i32 5000)
  call void @use(ptr %p, i32 6000)
  call void @llvm.lifetime.end.p0(ptr %p)
  ret void
}
