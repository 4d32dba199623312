; Two equal x86 interrupt handlers. Their calling convention does not allow direct calls.
; A merger must not turn one into a thunk that calls the other; the module must still compile.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s
; RUN: %opt -passes='whittle-shrink<no-cost>' %s | llc -o /dev/null

; OUTLINE-NOT: call {{.*}}@
; MERGE-NOT: call {{.*}}@

@sink = global i32 1

define x86_intrcc void @a(ptr byval([5 x i64]) %frame) {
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
  ret void
}

define x86_intrcc void @b(ptr byval([5 x i64]) %frame) {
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
  ret void
}

define i32 @main() {
  ret i32 0
}
