; Ranges from constant tables, and from the callers and results of local functions.
; RUN: %opt -passes=whittle-narrow -S %s | FileCheck %s
; From LLVM 23 on, lli refuses a layout other than its own.
; RUN: %opt -passes=whittle-narrow -S %s | grep -v '^target datalayout' > %t.ll && %runs verify %t.ll

target datalayout = "e-n8"

@pairs = constant [3 x [2 x i16]] [[2 x i16] [i16 1, i16 7], [2 x i16] [i16 255, i16 8], [2 x i16] [i16 3, i16 256]]
@writable = global [2 x i16] [i16 1, i16 2]
@replaceable = weak constant [2 x i16] [i16 1, i16 2]
@holes = constant [2 x i16] [i16 1, i16 undef]
@patched = constant [2 x i16] [i16 1, i16 2], section "calibration"
@callback = global ptr @escapes

; CHECK-LABEL: @tables(
; CHECK: %first = udiv i8
; CHECK: %second = udiv i16
; CHECK: %changing = udiv i16
; CHECK: %weak = udiv i16
; CHECK: %unknown = udiv i16
; CHECK: %calibrated = udiv i16
define i16 @tables(i64 %row, i64 %at) {
  %p1 = getelementptr inbounds [3 x [2 x i16]], ptr @pairs, i64 0, i64 %row, i64 0
  %v1 = load i16, ptr %p1
  %first = udiv i16 %v1, 5
  %p2 = getelementptr inbounds i8, ptr %p1, i64 2
  %v2 = load i16, ptr %p2
  %second = udiv i16 %v2, 5
  %p3 = getelementptr inbounds i16, ptr @writable, i64 %at
  %v3 = load i16, ptr %p3
  %changing = udiv i16 %v3, 5
  %p4 = getelementptr inbounds i16, ptr @replaceable, i64 %at
  %v4 = load i16, ptr %p4
  %weak = udiv i16 %v4, 5
  %p5 = getelementptr inbounds i16, ptr @holes, i64 %at
  %v5 = load i16, ptr %p5
  %unknown = udiv i16 %v5, 5
  %p6 = getelementptr inbounds i16, ptr @patched, i64 %at
  %v6 = load i16, ptr %p6
  %calibrated = udiv i16 %v6, 5
  %sum = add i16 %first, %second
  ret i16 %sum
}

; CHECK-LABEL: @local(
; CHECK: %always_small = udiv i8
; CHECK: %once_large = udiv i16
define internal i16 @local(i16 %a, i16 %b) {
  %always_small = udiv i16 %a, 5
  %once_large = udiv i16 %b, 5
  %sum = add i16 %always_small, %once_large
  ret i16 %sum
}

; CHECK-LABEL: @escapes(
; CHECK: udiv i16
define internal i16 @escapes(i16 %a) {
  %q = udiv i16 %a, 5
  ret i16 %q
}

; CHECK-LABEL: @public(
; CHECK: udiv i16
define i16 @public(i16 %a) {
  %q = udiv i16 %a, 5
  ret i16 %q
}

define internal i16 @clip(i16 %a) {
  %low = call i16 @llvm.smax.i16(i16 %a, i16 0)
  %both = call i16 @llvm.smin.i16(i16 %low, i16 255)
  ret i16 %both
}

define weak i16 @weak_clip(i16 %a) {
  %low = and i16 %a, 255
  ret i16 %low
}

; CHECK-LABEL: @results(
; CHECK: %known = udiv i8
; CHECK: %unknown = udiv i16
define i16 @results(i16 %a) {
  %x = call i16 @clip(i16 %a)
  %known = udiv i16 %x, 5
  %y = call i16 @weak_clip(i16 %a)
  %unknown = udiv i16 %y, 5
  %passed = call i16 @local(i16 %x, i16 %x)
  %sum = add i16 %known, %passed
  ret i16 %sum
}

define i32 @main() {
  %a = call i16 @tables(i64 2, i64 0)
  %b = call i16 @local(i16 200, i16 300)
  %c = call i16 @results(i16 1000)
  %d = call i16 @escapes(i16 5)
  %e = call i16 @public(i16 5)
  %ab = add i16 %a, %b
  %abc = add i16 %ab, %c
  %wrong = icmp ne i16 %abc, 304
  %status = zext i1 %wrong to i32
  ret i32 %status
}
