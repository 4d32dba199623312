; Each function compares its argument with its own address, and addresses are significant.
; Self-references are equal only in callee position. @b(@b) must be true and @b(@a) false.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE: @{{[^ (]*}}.outlined(ptr %f, ptr @a)
; OUTLINE: @{{[^ (]*}}.outlined(ptr %f, ptr @b)
; MERGE: @{{[^ (]*}}.merged(ptr %f, ptr @a)
; MERGE: @{{[^ (]*}}.merged(ptr %f, ptr @b)

@sink = global i32 1
@pa = global ptr @a
@pb = global ptr @b

define i1 @a(ptr %f) noinline {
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
  %me = icmp eq ptr %f, @a
  ret i1 %me
}

define i1 @b(ptr %f) noinline {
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
  %me = icmp eq ptr %f, @b
  ret i1 %me
}

define i32 @main() {
  %fa = load volatile ptr, ptr @pa
  %fb = load volatile ptr, ptr @pb
  %yes = call i1 %fb(ptr %fb)
  %no = call i1 %fb(ptr %fa)
  %ok = icmp ugt i1 %yes, %no
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
