; The two functions differ in their musttail target. The call must stay before ret with a matching prototype.
; A merger may not add parameters here. Three million bounces must run in constant stack.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-LABEL: define {{.*}} @b(
; OUTLINE: call {{.*}} @{{[^ (]*}}.outlined
; OUTLINE: musttail call i32 @a(
; OUTLINE-LABEL: define {{.*}} @main(
; MERGE-NOT: @{{[^ (]*}}.merged

@sink = global i32 1

define i32 @a(i32 %left) noinline {
  %stop = icmp eq i32 %left, 0
  br i1 %stop, label %end, label %more
end:
  ret i32 42
more:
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
  %next = sub i32 %left, 1
  %r = musttail call i32 @b(i32 %next)
  ret i32 %r
}

define i32 @b(i32 %left) noinline {
  %stop = icmp eq i32 %left, 0
  br i1 %stop, label %end, label %more
end:
  ret i32 42
more:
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
  %next = sub i32 %left, 1
  %r = musttail call i32 @a(i32 %next)
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @a(i32 3000000)
  %ok = icmp eq i32 %r, 42
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
