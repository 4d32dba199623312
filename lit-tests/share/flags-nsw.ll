; @a and @c add with nsw, @b wraps. A shared body must keep only flags that every copy has.
; @b(INT_MAX) must report that x+1 is not greater than x, also after default<O2>.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-NOT: add nsw
; OUTLINE: add i32 %{{.*}}, 1{{$}}
; OUTLINE-NOT: add nsw
; MERGE-NOT: add nsw
; MERGE: add i32 %{{.*}}, 1{{$}}
; MERGE-NOT: add nsw

@sink = global i32 1
@in = global i32 2147483647
@out = global i1 false

define void @a(i32 %x) noinline {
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
  %s = add nsw i32 %x, 1
  %c = icmp sgt i32 %s, %x
  store i1 %c, ptr @out
  ret void
}

define void @b(i32 %x) noinline {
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
  %s = add  i32 %x, 1
  %c = icmp sgt i32 %s, %x
  store i1 %c, ptr @out
  ret void
}

define void @c(i32 %x) noinline {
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
  %s = add nsw i32 %x, 1
  %c = icmp sgt i32 %s, %x
  store i1 %c, ptr @out
  ret void
}

define i32 @main() {
  %x = load volatile i32, ptr @in
  call void @b(i32 %x)
  %r = load i1, ptr @out
  %ok = xor i1 %r, true
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
