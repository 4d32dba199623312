; The copies differ only in an immarg operand of llvm.ctlz (and of llvm.memset).
; That operand must stay a literal. @b(0) must give 32 and the module must verify.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-NOT: mul i32 {{.*}}, 31
; OUTLINE: define internal {{.*}} @{{[^ (]*}}.outlined(
; OUTLINE: mul i32 {{.*}}, 31
; MERGE: define internal void @{{[^ (]*}}.merged
; MERGE-DAG: @llvm.ctlz.i32(i32 %{{.*}}, i1 true)
; MERGE-DAG: @llvm.ctlz.i32(i32 %{{.*}}, i1 false)

@sink = global i32 1
@in = global i32 0
@out = global i32 0
@buf = global [40 x i8] zeroinitializer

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
  call void @llvm.memset.p0.i64(ptr @buf, i8 5, i64 40, i1 true)
  %z = call i32 @llvm.ctlz.i32(i32 %x, i1 true)
  store i32 %z, ptr @out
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
  call void @llvm.memset.p0.i64(ptr @buf, i8 5, i64 40, i1 false)
  %z = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  store i32 %z, ptr @out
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
  call void @llvm.memset.p0.i64(ptr @buf, i8 5, i64 40, i1 true)
  %z = call i32 @llvm.ctlz.i32(i32 %x, i1 true)
  store i32 %z, ptr @out
  ret void
}

define i32 @main() {
  %x = load volatile i32, ptr @in
  call void @b(i32 %x)
  %r = load i32, ptr @out
  %ok = icmp eq i32 %r, 32
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
