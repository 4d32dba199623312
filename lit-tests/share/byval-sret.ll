; The functions change a byval copy and return through sret.
; Helpers must take plain pointers to the same copy; thunks must keep both attributes. The caller's original must stay 3, the result 13.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE: define internal void @{{[^ (]*}}.outlined(ptr %{{[0-9]+}}, ptr %{{[0-9]+}})
; MERGE: define void @b(ptr sret(%T) %res, ptr byval(%T) align 8 %arg)
; MERGE-NEXT: {{^ *}}call void @a.local(ptr sret(%T) %res, ptr byval(%T) align 8 %arg)

@sink = global i32 1
%T = type { i64, i64, i64, i64 }

define void @a(ptr sret(%T) %res, ptr byval(%T) align 8 %arg) noinline {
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
  %v = load i64, ptr %arg
  %w = add i64 %v, 10
  store i64 %w, ptr %arg
  %z = freeze i64 0
  %again = load i64, ptr %arg
  store i64 %again, ptr %res
  ret void
}

define void @b(ptr sret(%T) %res, ptr byval(%T) align 8 %arg) noinline {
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
  %v = load i64, ptr %arg
  %w = add i64 %v, 10
  store i64 %w, ptr %arg
  %z = freeze i64 0
  %again = load i64, ptr %arg
  store i64 %again, ptr %res
  ret void
}

define void @c(ptr sret(%T) %res, ptr byval(%T) align 8 %arg) noinline {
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
  %v = load i64, ptr %arg
  %w = add i64 %v, 10
  store i64 %w, ptr %arg
  %z = freeze i64 0
  %again = load i64, ptr %arg
  store i64 %again, ptr %res
  ret void
}

define i32 @main() {
  %in = alloca %T
  %res = alloca %T
  store i64 3, ptr %in
  call void @b(ptr sret(%T) %res, ptr byval(%T) align 8 %in)
  %x = load i64, ptr %in
  %y = load i64, ptr %res
  %ox = icmp eq i64 %x, 3
  %oy = icmp eq i64 %y, 13
  %ok = and i1 %ox, %oy
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
