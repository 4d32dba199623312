; The common run ends in a branch whose two exits lie outside it and are swapped between copies.
; Each caller must map the shared exit number to its own successor. @a(1) must give 10 and @b(1) must give 20.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-NOT: mul i32 {{.*}}, 31
; OUTLINE: define internal {{.*}} @{{[^ (]*}}.outlined(
; OUTLINE: mul i32 {{.*}}, 31
; MERGE: mul i32 {{.*}}, 31
; MERGE-NOT: mul i32 {{.*}}, 31

@sink = global i32 1

define i32 @a(i32 %x) noinline {
entry:
  br label %work
work:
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
  %c = icmp eq i32 %x, 1
  br i1 %c, label %ten, label %twenty
ten:
  ret i32 10
twenty:
  ret i32 20
}

define i32 @b(i32 %x) noinline {
entry:
  br label %work
work:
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
  %c = icmp eq i32 %x, 1
  br i1 %c, label %twenty, label %ten
ten:
  ret i32 10
twenty:
  ret i32 20
}

define i32 @main() {
  %ra = call i32 @a(i32 1)
  %rb = call i32 @b(i32 1)
  %oa = icmp eq i32 %ra, 10
  %ob = icmp eq i32 %rb, 20
  %ok = and i1 %oa, %ob
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
