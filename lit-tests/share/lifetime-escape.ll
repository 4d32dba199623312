; A stack slot is started before the common run, filled inside it and read later through an escaped pointer.
; Markers must stay on the alloca itself and the slot must stay in the caller's frame. @b must read back 55.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-LABEL: define i32 @b(
; OUTLINE-NEXT: %slot = alloca i32
; OUTLINE-NEXT: @llvm.lifetime.start.p0({{.*}}ptr %slot)
; OUTLINE-NEXT: {{= call}} i32 @{{[^ (]*}}.outlined(i32 55, ptr %slot)
; OUTLINE-NEXT: @llvm.lifetime.end.p0({{.*}}ptr %slot)
; MERGE: define internal i32 @{{[^ (]*}}.merged(i32
; MERGE-NEXT: [[SLOT:%.*]] = alloca i32
; MERGE-NEXT: @llvm.lifetime.start.p0({{.*}}ptr [[SLOT]])
; MERGE: @llvm.lifetime.end.p0({{.*}}ptr [[SLOT]])

@sink = global i32 1
@where = global ptr null

define i32 @peek() noinline {
  %junk = alloca [128 x i8]
  call void @llvm.memset.p0.i64(ptr %junk, i8 -1, i64 128, i1 true)
  %p = load volatile ptr, ptr @where
  %v = load volatile i32, ptr %p
  ret i32 %v
}

define i32 @a() noinline {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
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
  store i32 44, ptr %slot
  store volatile ptr %slot, ptr @where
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
  %gap = freeze i32 0
  %v = call i32 @peek()
  call void @llvm.lifetime.end.p0(i64 4, ptr %slot)
  ret i32 %v
}

define i32 @b() noinline {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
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
  store i32 55, ptr %slot
  store volatile ptr %slot, ptr @where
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
  %gap = freeze i32 0
  %v = call i32 @peek()
  call void @llvm.lifetime.end.p0(i64 4, ptr %slot)
  ret i32 %v
}

define i32 @c() noinline {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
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
  store i32 66, ptr %slot
  store volatile ptr %slot, ptr @where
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
  %gap = freeze i32 0
  %v = call i32 @peek()
  call void @llvm.lifetime.end.p0(i64 4, ptr %slot)
  ret i32 %v
}

define i32 @main() {
  %r = call i32 @b()
  %ok = icmp eq i32 %r, 55
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
