; @a and @c are built with AVX, @b is not; a 256-bit value is live into the common run (host needs AVX).
; Callers with different target-features must not share a body: the vector ABI and the legal opcodes differ.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-LABEL: define void @b(
; OUTLINE: add <8 x i32>
; OUTLINE-LABEL: define void @c(
; OUTLINE-NOT: add <8 x i32>
; OUTLINE: call void @{{[^ (]*}}.outlined
; MERGE-LABEL: define void @b(
; MERGE: add <8 x i32>
; MERGE-LABEL: define void @c(
; MERGE-NEXT: call void @{{[^ (]*}}.merged(

@sink = global i32 1
@in = global <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>
@out = global <8 x i32> zeroinitializer

define void @a() noinline "target-cpu"="x86-64" "target-features"="+avx" {
  %v = load volatile <8 x i32>, ptr @in, align 4
  %w = freeze <8 x i32> %v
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
  %d = add <8 x i32> %w, %w
  store volatile <8 x i32> %d, ptr @out
  ret void
}

define void @b() noinline "target-cpu"="x86-64" "target-features"="-avx" {
  %v = load volatile <8 x i32>, ptr @in, align 8
  %w = freeze <8 x i32> %v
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
  %d = add <8 x i32> %w, %w
  store volatile <8 x i32> %d, ptr @out
  ret void
}

define void @c() noinline "target-cpu"="x86-64" "target-features"="+avx" {
  %v = load volatile <8 x i32>, ptr @in, align 16
  %w = freeze <8 x i32> %v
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
  %d = add <8 x i32> %w, %w
  store volatile <8 x i32> %d, ptr @out
  ret void
}

define i32 @main() {
  call void @b()
  %r = load volatile i32, ptr getelementptr (i8, ptr @out, i64 28)
  %ok = icmp eq i32 %r, 16
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
