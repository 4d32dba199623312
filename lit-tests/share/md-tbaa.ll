; In @a and @c the second store has an unrelated TBAA type; in @b both stores have one type and may overlap.
; A shared store needs the most generic tag. @b(p, p) must read back 22, also after default<O2>.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE: store i32 22, ptr %{{[a-z0-9]+}}, align 4{{$}}
; MERGE: store i32 22, ptr %{{[a-z0-9]+}}, align 4{{$}}

@sink = global i32 1
@cell = global i32 0
@out = global i32 0

define void @a(ptr %p, ptr %q) noinline {
  %m0 = load volatile i32, ptr @sink
  %m1 = mul i32 %m0, 31
  %m2 = xor i32 %m1, 1297
  %m3 = add i32 %m2, 4099
  %m4 = mul i32 %m3, 73
  %m5 = xor i32 %m4, 8191
  %m6 = add i32 %m5, 523
  %m7 = mul i32 %m6, 151
  %m8 = xor i32 %m7, 2053
  %m9 = add i32 %m8, 911
  %m10 = mul i32 %m9, 37
  %m11 = xor i32 %m10, 6007
  %m12 = add i32 %m11, 257
  store volatile i32 %m12, ptr @sink
  store i32 11, ptr %p, !tbaa !3
  store i32 22, ptr %q, !tbaa !4
  %v = load i32, ptr %p, !tbaa !3
  store i32 %v, ptr @out
  ret void
}

define void @b(ptr %p, ptr %q) noinline {
  %m0 = load volatile i32, ptr @sink
  %m1 = mul i32 %m0, 31
  %m2 = xor i32 %m1, 1297
  %m3 = add i32 %m2, 4099
  %m4 = mul i32 %m3, 73
  %m5 = xor i32 %m4, 8191
  %m6 = add i32 %m5, 523
  %m7 = mul i32 %m6, 151
  %m8 = xor i32 %m7, 2053
  %m9 = add i32 %m8, 911
  %m10 = mul i32 %m9, 37
  %m11 = xor i32 %m10, 6007
  %m12 = add i32 %m11, 257
  store volatile i32 %m12, ptr @sink
  store i32 11, ptr %p, !tbaa !3
  store i32 22, ptr %q, !tbaa !3
  %v = load i32, ptr %p, !tbaa !3
  store i32 %v, ptr @out
  ret void
}

define void @c(ptr %p, ptr %q) noinline {
  %m0 = load volatile i32, ptr @sink
  %m1 = mul i32 %m0, 31
  %m2 = xor i32 %m1, 1297
  %m3 = add i32 %m2, 4099
  %m4 = mul i32 %m3, 73
  %m5 = xor i32 %m4, 8191
  %m6 = add i32 %m5, 523
  %m7 = mul i32 %m6, 151
  %m8 = xor i32 %m7, 2053
  %m9 = add i32 %m8, 911
  %m10 = mul i32 %m9, 37
  %m11 = xor i32 %m10, 6007
  %m12 = add i32 %m11, 257
  store volatile i32 %m12, ptr @sink
  store i32 11, ptr %p, !tbaa !3
  store i32 22, ptr %q, !tbaa !4
  %v = load i32, ptr %p, !tbaa !3
  store i32 %v, ptr @out
  ret void
}

define i32 @main() {
  call void @b(ptr @cell, ptr @cell)
  %r = load i32, ptr @out
  %ok = icmp eq i32 %r, 22
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}

!0 = !{!"root"}
!1 = !{!"apple", !0, i64 0}
!2 = !{!"pear", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
