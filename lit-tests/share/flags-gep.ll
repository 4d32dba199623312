; The address step is nuw in @a and @c only; @b steps backwards inside an array.
; GEP no-wrap flags must be compared or intersected: @b must find the new pointer below the old one.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-NOT: inbounds nuw
; OUTLINE: getelementptr inbounds i8
; OUTLINE-NOT: inbounds nuw
; MERGE-NOT: inbounds nuw
; MERGE: getelementptr inbounds i8
; MERGE-NOT: inbounds nuw

@sink = global i32 1
@arr = global [16 x i8] zeroinitializer
@in = global i64 -4
@out = global i1 false

define void @a(ptr %p, i64 %d) noinline {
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
  %q = getelementptr inbounds nuw i8, ptr %p, i64 %d
  %c = icmp ult ptr %q, %p
  store i1 %c, ptr @out
  ret void
}

define void @b(ptr %p, i64 %d) noinline {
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
  %q = getelementptr inbounds  i8, ptr %p, i64 %d
  %c = icmp ult ptr %q, %p
  store i1 %c, ptr @out
  ret void
}

define void @c(ptr %p, i64 %d) noinline {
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
  %q = getelementptr inbounds nuw i8, ptr %p, i64 %d
  %c = icmp ult ptr %q, %p
  store i1 %c, ptr @out
  ret void
}

define i32 @main() {
  %d = load volatile i64, ptr @in
  call void @b(ptr getelementptr (i8, ptr @arr, i64 8), i64 %d)
  %ok = load i1, ptr @out
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
