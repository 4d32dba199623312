; Commutative and mirrored operations name their inputs in different orders; a later subtraction fixes the roles.
; One input mapping must hold for the whole region. With (9,4): @a gives 5, @b gives -5 and both compare true.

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
@out = global i32 0
@flag = global i1 false

define void @a(i32 %x, i32 %y) noinline {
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
  %s = add i32 %x, %y
  store volatile i32 %s, ptr @sink
  %c = icmp sgt i32 %x, %y
  store i1 %c, ptr @flag
  %d = sub i32 %x, %y
  store i32 %d, ptr @out
  ret void
}

define void @b(i32 %x, i32 %y) noinline {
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
  %s = add i32 %x, %y
  store volatile i32 %s, ptr @sink
  %c = icmp slt i32 %y, %x
  store i1 %c, ptr @flag
  %d = sub i32 %y, %x
  store i32 %d, ptr @out
  ret void
}

define i32 @main() {
  call void @a(i32 9, i32 4)
  %ra = load i32, ptr @out
  %fa = load i1, ptr @flag
  call void @b(i32 9, i32 4)
  %rb = load i32, ptr @out
  %fb = load i1, ptr @flag
  %oa = icmp eq i32 %ra, 5
  %ob = icmp eq i32 %rb, -5
  %o1 = and i1 %oa, %ob
  %o2 = and i1 %fa, %fb
  %ok = select i1 %o1, i1 %o2, i1 false
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
