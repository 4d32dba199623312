; Only the loads in @a and @c carry !range. A shared load needs the union of the ranges, or none.
; @b loads 900 and must see it as above 9 after default<O2>.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-NOT: !range
; OUTLINE: load i32, ptr %
; OUTLINE-NOT: !range
; MERGE-NOT: !range
; MERGE: load i32, ptr %
; MERGE-NOT: !range

@sink = global i32 1
@in = global i32 900
@out = global i1 false

define void @a(ptr %p) noinline {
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
  %v = load i32, ptr %p, !range !0
  %c = icmp ugt i32 %v, 9
  store i1 %c, ptr @out
  ret void
}

define void @b(ptr %p) noinline {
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
  %v = load i32, ptr %p
  %c = icmp ugt i32 %v, 9
  store i1 %c, ptr @out
  ret void
}

define void @c(ptr %p) noinline {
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
  %v = load i32, ptr %p, !range !0
  %c = icmp ugt i32 %v, 9
  store i1 %c, ptr @out
  ret void
}

define i32 @main() {
  call void @b(ptr @in)
  %ok = load i1, ptr @out
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}

!0 = !{i32 0, i32 10}
