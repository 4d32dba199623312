; Lifetime markers, assumptions, and the order of independent instructions make no difference.
; RUN: %opt -passes='print<whittle-similarity>' -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='print<whittle-similarity><summary>' -disable-output %s 2>&1 | count 1

; CHECK:      1 groups of similar regions, 2 regions in all
; CHECK-NEXT: 2 regions of 7 instructions

declare void @use(ptr)

define void @plain(i32 %x, ptr %p) {
  %slot = alloca i32
  %a = shl i32 %x, 1
  %field = getelementptr i8, ptr %p, i64 8
  %b = load i32, ptr %field
  %d = sub i32 %a, %b
  store i32 %d, ptr %slot
  call void @use(ptr %slot)
  ret void
}

define void @marked(i32 %x, ptr %p) {
  %slot = alloca i32
  %field = getelementptr i8, ptr %p, i64 8
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  %b = load i32, ptr %field
  %small = icmp ult i32 %b, 9
  call void @llvm.assume(i1 %small)
  %a = shl i32 %x, 1
  %d = sub i32 %a, %b
  store i32 %d, ptr %slot
  call void @use(ptr %slot)
  call void @llvm.lifetime.end.p0(i64 4, ptr %slot)
  ret void
}
