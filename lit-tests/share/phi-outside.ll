; The join lies outside the common region (it has a third predecessor) and its phi takes the two region values from opposite arms.
; Exit values must be matched per edge. With (5,3) @a must give the sum and @b the product; with (3,5) the reverse.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-LABEL: define i32 @b(
; OUTLINE: call {{.*}} @{{[^ (]*}}.outlined
; OUTLINE-NOT: mul i32
; OUTLINE-LABEL: define i32 @main(
; MERGE: mul i32 {{.*}}, 31
; MERGE-NOT: mul i32 {{.*}}, 31

@sink = global i32 1

define i32 @a(i32 %x, i32 %y) noinline {
entry:
  switch i32 %x, label %work [ i32 0, label %join ]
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
  %s = add i32 %x, %y
  %p = mul i32 %x, %y
  %c = icmp ugt i32 %x, %y
  br i1 %c, label %left, label %right
left:
  store volatile i32 101, ptr @sink
  br label %join
right:
  store volatile i32 202, ptr @sink
  br label %join
never:
  unreachable
join:
  %r = phi i32 [ -1, %entry ], [ %s, %left ], [ %p, %right ]
  ret i32 %r
}

define i32 @b(i32 %x, i32 %y) noinline {
entry:
  switch i32 %x, label %work [ i32 0, label %join ]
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
  %s = add i32 %x, %y
  %p = mul i32 %x, %y
  %c = icmp ugt i32 %x, %y
  br i1 %c, label %left, label %right
left:
  store volatile i32 101, ptr @sink
  br label %join
right:
  store volatile i32 202, ptr @sink
  br label %join
never:
  unreachable
join:
  %r = phi i32 [ -1, %entry ], [ %p, %left ], [ %s, %right ]
  ret i32 %r
}

define i32 @main() {
  %ra = call i32 @a(i32 5, i32 3)
  %rb = call i32 @b(i32 5, i32 3)
  %sa = call i32 @a(i32 3, i32 5)
  %sb = call i32 @b(i32 3, i32 5)
  %o1 = icmp eq i32 %ra, 8
  %o2 = icmp eq i32 %rb, 15
  %o3 = icmp eq i32 %sa, 15
  %o4 = icmp eq i32 %sb, 8
  %o5 = and i1 %o1, %o2
  %o6 = and i1 %o3, %o4
  %ok = and i1 %o5, %o6
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
