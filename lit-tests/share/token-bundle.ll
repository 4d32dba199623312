; A convergence token is made before the common run and used by an operand bundle inside it.
; Tokens can be neither parameters nor results, so the module must still verify.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-LABEL: define {{.*}} @b(
; OUTLINE: call {{.*}} @{{[^ (]*}}.outlined
; OUTLINE: call void @step() [ "convergencectrl"(token %t) ]
; OUTLINE-LABEL: define {{.*}} @main(
; MERGE-NOT: @{{[^ (]*}}.merged

@sink = global i32 1
@out = global i32 0

define void @step() convergent noinline optnone {
  store i32 8, ptr @out
  ret void
}

define void @a() convergent noinline {
  %t = call token @llvm.experimental.convergence.entry()
  %gap = alloca i32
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
  call void @step() [ "convergencectrl"(token %t) ]
  %n0 = load volatile i32, ptr @sink
  %n1 = mul i32 %n0, 20031
  %n2 = xor i32 %n1, 21297
  %n3 = add i32 %n2, 24099
  %n4 = mul i32 %n3, 20073
  %n5 = xor i32 %n4, 28191
  %n6 = add i32 %n5, 20523
  %n7 = mul i32 %n6, 20151
  %n8 = xor i32 %n7, 22053
  %n9 = add i32 %n8, 20911
  %n10 = mul i32 %n9, 20037
  %n11 = xor i32 %n10, 26007
  %n12 = add i32 %n11, 20257
  store volatile i32 %n12, ptr @sink
  ret void
}

define void @b() convergent noinline {
  %t = call token @llvm.experimental.convergence.anchor()
  %gap = alloca i32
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
  call void @step() [ "convergencectrl"(token %t) ]
  %n0 = load volatile i32, ptr @sink
  %n1 = mul i32 %n0, 20031
  %n2 = xor i32 %n1, 21297
  %n3 = add i32 %n2, 24099
  %n4 = mul i32 %n3, 20073
  %n5 = xor i32 %n4, 28191
  %n6 = add i32 %n5, 20523
  %n7 = mul i32 %n6, 20151
  %n8 = xor i32 %n7, 22053
  %n9 = add i32 %n8, 20911
  %n10 = mul i32 %n9, 20037
  %n11 = xor i32 %n10, 26007
  %n12 = add i32 %n11, 20257
  store volatile i32 %n12, ptr @sink
  ret void
}

define void @c() convergent noinline {
  %t = call token @llvm.experimental.convergence.entry()
  %gap = alloca i32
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
  call void @step() [ "convergencectrl"(token %t) ]
  %n0 = load volatile i32, ptr @sink
  %n1 = mul i32 %n0, 20031
  %n2 = xor i32 %n1, 21297
  %n3 = add i32 %n2, 24099
  %n4 = mul i32 %n3, 20073
  %n5 = xor i32 %n4, 28191
  %n6 = add i32 %n5, 20523
  %n7 = mul i32 %n6, 20151
  %n8 = xor i32 %n7, 22053
  %n9 = add i32 %n8, 20911
  %n10 = mul i32 %n9, 20037
  %n11 = xor i32 %n10, 26007
  %n12 = add i32 %n11, 20257
  store volatile i32 %n12, ptr @sink
  ret void
}

define i32 @main() {
  call void @b()
  %r = load i32, ptr @out
  %ok = icmp eq i32 %r, 8
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
