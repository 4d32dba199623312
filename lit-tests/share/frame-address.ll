; llvm.returnaddress and llvm.frameaddress describe the frame they run in, so they must not move to a callee.
; Two calls of @b from different sites must record different return addresses.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-LABEL: define {{.*}} @b(
; OUTLINE: call {{.*}} @{{[^ (]*}}.outlined
; OUTLINE: @llvm.returnaddress
; OUTLINE: @llvm.frameaddress
; OUTLINE-LABEL: define {{.*}} @main(
; OUTLINE-COUNT-2: call void @b()
; MERGE-NOT: @{{[^ (]*}}.merged

@sink = global i32 1
@ra = global ptr null
@fa = global ptr null

define void @a() noinline {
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
  %r = call ptr @llvm.returnaddress(i32 0)
  store volatile ptr %r, ptr @ra
  %f = call ptr @llvm.frameaddress.p0(i32 0)
  store volatile ptr %f, ptr @fa
  fence seq_cst
  ret void
}

define void @b() noinline {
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
  %r = call ptr @llvm.returnaddress(i32 0)
  store volatile ptr %r, ptr @ra
  %f = call ptr @llvm.frameaddress.p0(i32 0)
  store volatile ptr %f, ptr @fa
  fence acquire
  ret void
}

define void @c() noinline {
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
  %r = call ptr @llvm.returnaddress(i32 0)
  store volatile ptr %r, ptr @ra
  %f = call ptr @llvm.frameaddress.p0(i32 0)
  store volatile ptr %f, ptr @fa
  fence release
  ret void
}

define i32 @main() {
  call void @b()
  %r1 = load volatile ptr, ptr @ra
  call void @b()
  %r2 = load volatile ptr, ptr @ra
  %ok = icmp ne ptr %r1, %r2
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
