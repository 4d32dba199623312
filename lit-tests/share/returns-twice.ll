; @b calls _setjmp where @a and @c call an ordinary function of the same type.
; A returns_twice callee must stay a direct call in its own frame. @b must come back through longjmp with 7.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-LABEL: define i32 @b(
; OUTLINE-NOT: @{{[^ (]*\.(outlined|merged)}}
; OUTLINE: call i32 @_setjmp(
; OUTLINE: define internal {{.*}} @{{[^ (]*}}.outlined
; MERGE-LABEL: define i32 @b(
; MERGE: call i32 @_setjmp(

@sink = global i32 1
@env = global [64 x i64] zeroinitializer, align 16
@out = global i32 0
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

define i32 @plain(ptr %p) noinline {
  ret i32 1
}

define void @jump_back() noinline {
  %junk = alloca [256 x i8]
  call void @llvm.memset.p0.i64(ptr %junk, i8 -1, i64 256, i1 true)
  call void @longjmp(ptr @env, i32 7)
  unreachable
}

define i32 @a() noinline {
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
  %j = call i32 @plain(ptr @env)
  store volatile i32 %j, ptr @out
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
  %k = load volatile i32, ptr @out
  switch i32 %k, label %done [ i32 0, label %first ]
first:
  call void @jump_back()
  unreachable
done:
  ret i32 %k
}

define i32 @b() noinline {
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
  %j = call i32 @_setjmp(ptr @env)
  store volatile i32 %j, ptr @out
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
  %k = load volatile i32, ptr @out
  switch i32 %k, label %done [ i32 0, label %first ]
first:
  call void @jump_back()
  unreachable
done:
  ret i32 %k
}

define i32 @c() noinline {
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
  %j = call i32 @plain(ptr @env)
  store volatile i32 %j, ptr @out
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
  %k = load volatile i32, ptr @out
  switch i32 %k, label %done [ i32 0, label %first ]
first:
  call void @jump_back()
  unreachable
done:
  ret i32 %k
}

define i32 @main() {
  %r = call i32 @b()
  %ok = icmp eq i32 %r, 7
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
