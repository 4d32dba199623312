; llvm.va_start reads the frame of the variadic function itself and must stay there (x86-64 va_list fits the buffer).
; A variadic function cannot be forwarded by an ordinary thunk either. @b must return its first unnamed argument, 77.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-LABEL: define i32 @b(
; OUTLINE-DAG: call {{.*}} @{{[^ (]*}}.outlined
; OUTLINE-DAG: call void @llvm.va_start
; OUTLINE: ret i32
; MERGE-COUNT-3: call void @llvm.va_start

@sink = global i32 1

define i32 @a(i32 %p1, i32 %p2, i32 %p3, i32 %p4, i32 %p5, i32 %p6, ...) noinline {
  %ap = alloca [4 x i64], align 16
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
  call void @llvm.va_start.p0(ptr %ap)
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
  %v = va_arg ptr %ap, i32
  call void @llvm.va_end.p0(ptr %ap)
  ret i32 %v
}

define i32 @b(i32 %p1, i32 %p2, i32 %p3, i32 %p4, i32 %p5, i32 %p6, ...) noinline {
  %ap = alloca [4 x i64], align 16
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
  call void @llvm.va_start.p0(ptr %ap)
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
  %v = va_arg ptr %ap, i32
  call void @llvm.va_end.p0(ptr %ap)
  ret i32 %v
}

define i32 @c(i32 %p1, i32 %p2, i32 %p3, i32 %p4, i32 %p5, i32 %p6, ...) noinline {
  %ap = alloca [4 x i64], align 16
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
  call void @llvm.va_start.p0(ptr %ap)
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
  %v = va_arg ptr %ap, i32
  call void @llvm.va_end.p0(ptr %ap)
  ret i32 %v
}

define i32 @main() {
  %r = call i32 (i32, i32, i32, i32, i32, i32, ...) @b(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 77)
  %ok = icmp eq i32 %r, 77
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
