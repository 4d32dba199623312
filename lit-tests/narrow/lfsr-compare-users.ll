; An 8-bit shift register is carried in an i32 phi, and compares outside the truncated graph use it.
; @f should carry the state in i8 (this pays on 8/16-bit targets); main must return 0.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: check-narrow prove %s %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli

; CHECK: %state = phi i8
; CHECK: %hit = icmp eq i8 %state,
; CHECK: %next = xor i8

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i8 @f(i32 %stop) {
entry:
  %want = and i32 %stop, 255
  br label %loop
loop:
  %state = phi i32 [ 1, %entry ], [ %next, %step ]
  %count = phi i8 [ 0, %entry ], [ %count1, %step ]
  %byte = and i32 %state, 255
  %hit = icmp eq i32 %byte, %want
  br i1 %hit, label %done, label %step
step:
  %top = and i32 %state, 128
  %carry = icmp ne i32 %top, 0
  %taps = select i1 %carry, i32 285, i32 0
  %moved = shl i32 %byte, 1
  %next = xor i32 %moved, %taps
  %count1 = add i8 %count, 1
  br label %loop
done:
  ret i8 %count
}

define i32 @main() {
  %r0 = call i8 @f(i32 285)
  %bad0 = icmp ne i8 %r0, 8
  %any0 = or i1 false, %bad0
  %r1 = call i8 @f(i32 3)
  %bad1 = icmp ne i8 %r1, 25
  %any1 = or i1 %any0, %bad1
  %rc = zext i1 %any1 to i32
  ret i32 %rc
}
