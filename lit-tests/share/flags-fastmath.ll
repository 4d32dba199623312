; @a and @c promise no NaN, @b does not. Fast-math flags must be intersected.
; @b(NaN) must still detect the NaN after default<O2>.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-NOT: fadd nnan
; OUTLINE: fadd double
; OUTLINE-NOT: fadd nnan
; MERGE-NOT: fadd nnan
; MERGE: fadd double
; MERGE-NOT: fadd nnan

@sink = global i32 1
@in = global double 0x7FF8000000000000
@out = global i1 false

define void @a(double %x) noinline {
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
  %s = fadd nnan double %x, 2.5
  %c = fcmp uno double %s, %s
  store i1 %c, ptr @out
  ret void
}

define void @b(double %x) noinline {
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
  %s = fadd  double %x, 2.5
  %c = fcmp uno double %s, %s
  store i1 %c, ptr @out
  ret void
}

define void @c(double %x) noinline {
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
  %s = fadd nnan double %x, 2.5
  %c = fcmp uno double %s, %s
  store i1 %c, ptr @out
  ret void
}

define i32 @main() {
  %x = load volatile double, ptr @in
  call void @b(double %x)
  %ok = load i1, ptr @out
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
