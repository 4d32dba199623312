; Two counted loops differ in start value and bound, with the counter phi and back edge inside the region.
; Constants feeding phis must be parameterised per copy. @a must sum 2..8 = 35 and @b must sum 4..6 = 15.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE: call i32 @{{[^ (]*}}.outlined(i32 2, i32 9)
; OUTLINE: call i32 @{{[^ (]*}}.outlined(i32 4, i32 7)
; MERGE: call i32 @{{[^ (]*}}.merged(i32 {{[29]}}, i32 {{[29]}})

@sink = global i32 1

define i32 @a() noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 2, %entry ], [ %inext, %loop ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %loop ]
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
  %sum = add i32 %acc, %i
  %inext = add i32 %i, 1
  %again = icmp ult i32 %inext, 9
  br i1 %again, label %loop, label %done
done:
  ret i32 %sum
}

define i32 @b() noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 4, %entry ], [ %inext, %loop ]
  %acc = phi i32 [ 0, %entry ], [ %sum, %loop ]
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
  %sum = add i32 %acc, %i
  %inext = add i32 %i, 1
  %again = icmp ult i32 %inext, 7
  br i1 %again, label %loop, label %done
done:
  ret i32 %sum
}

define i32 @main() {
  %ra = call i32 @a()
  %rb = call i32 @b()
  %oa = icmp eq i32 %ra, 35
  %ob = icmp eq i32 %rb, 15
  %ok = and i1 %oa, %ob
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
