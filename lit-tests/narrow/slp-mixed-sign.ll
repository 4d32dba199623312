; Eight unsigned 16-bit levels are compared with signed 16-bit limits, and the low bits of the winners summed.
; A narrowing that keeps the signed predicate in i16 misreads levels above 32767.
; main must return 0.
; LLVM 19 and 22 get this wrong by themselves in the SLP vectorizer, so check it without a following O2.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: check-narrow prove %s %t.ll
; RUN: lli %t.ll

; CHECK-COUNT-8: icmp sge i32

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

@level = global [8 x i16] [i16 -3, i16 -3, i16 -3, i16 -3, i16 -3, i16 -3, i16 -3, i16 -3]
@limit = global [8 x i16] [i16 50, i16 50, i16 50, i16 50, i16 50, i16 50, i16 50, i16 50]

define i32 @f(ptr %u, ptr %s) noinline {
  %pu0 = getelementptr inbounds i16, ptr %u, i64 0
  %ps0 = getelementptr inbounds i16, ptr %s, i64 0
  %u0 = load i16, ptr %pu0
  %s0 = load i16, ptr %ps0
  %wu0 = zext i16 %u0 to i32
  %ws0 = sext i16 %s0 to i32
  %ge0 = icmp sge i32 %wu0, %ws0
  %bit0 = zext i1 %ge0 to i32
  %odd0 = and i32 %bit0, %wu0
  %sum0 = add i32 %odd0, 0
  %pu1 = getelementptr inbounds i16, ptr %u, i64 1
  %ps1 = getelementptr inbounds i16, ptr %s, i64 1
  %u1 = load i16, ptr %pu1
  %s1 = load i16, ptr %ps1
  %wu1 = zext i16 %u1 to i32
  %ws1 = sext i16 %s1 to i32
  %ge1 = icmp sge i32 %wu1, %ws1
  %bit1 = zext i1 %ge1 to i32
  %odd1 = and i32 %bit1, %wu1
  %sum1 = add i32 %odd1, %sum0
  %pu2 = getelementptr inbounds i16, ptr %u, i64 2
  %ps2 = getelementptr inbounds i16, ptr %s, i64 2
  %u2 = load i16, ptr %pu2
  %s2 = load i16, ptr %ps2
  %wu2 = zext i16 %u2 to i32
  %ws2 = sext i16 %s2 to i32
  %ge2 = icmp sge i32 %wu2, %ws2
  %bit2 = zext i1 %ge2 to i32
  %odd2 = and i32 %bit2, %wu2
  %sum2 = add i32 %odd2, %sum1
  %pu3 = getelementptr inbounds i16, ptr %u, i64 3
  %ps3 = getelementptr inbounds i16, ptr %s, i64 3
  %u3 = load i16, ptr %pu3
  %s3 = load i16, ptr %ps3
  %wu3 = zext i16 %u3 to i32
  %ws3 = sext i16 %s3 to i32
  %ge3 = icmp sge i32 %wu3, %ws3
  %bit3 = zext i1 %ge3 to i32
  %odd3 = and i32 %bit3, %wu3
  %sum3 = add i32 %odd3, %sum2
  %pu4 = getelementptr inbounds i16, ptr %u, i64 4
  %ps4 = getelementptr inbounds i16, ptr %s, i64 4
  %u4 = load i16, ptr %pu4
  %s4 = load i16, ptr %ps4
  %wu4 = zext i16 %u4 to i32
  %ws4 = sext i16 %s4 to i32
  %ge4 = icmp sge i32 %wu4, %ws4
  %bit4 = zext i1 %ge4 to i32
  %odd4 = and i32 %bit4, %wu4
  %sum4 = add i32 %odd4, %sum3
  %pu5 = getelementptr inbounds i16, ptr %u, i64 5
  %ps5 = getelementptr inbounds i16, ptr %s, i64 5
  %u5 = load i16, ptr %pu5
  %s5 = load i16, ptr %ps5
  %wu5 = zext i16 %u5 to i32
  %ws5 = sext i16 %s5 to i32
  %ge5 = icmp sge i32 %wu5, %ws5
  %bit5 = zext i1 %ge5 to i32
  %odd5 = and i32 %bit5, %wu5
  %sum5 = add i32 %odd5, %sum4
  %pu6 = getelementptr inbounds i16, ptr %u, i64 6
  %ps6 = getelementptr inbounds i16, ptr %s, i64 6
  %u6 = load i16, ptr %pu6
  %s6 = load i16, ptr %ps6
  %wu6 = zext i16 %u6 to i32
  %ws6 = sext i16 %s6 to i32
  %ge6 = icmp sge i32 %wu6, %ws6
  %bit6 = zext i1 %ge6 to i32
  %odd6 = and i32 %bit6, %wu6
  %sum6 = add i32 %odd6, %sum5
  %pu7 = getelementptr inbounds i16, ptr %u, i64 7
  %ps7 = getelementptr inbounds i16, ptr %s, i64 7
  %u7 = load i16, ptr %pu7
  %s7 = load i16, ptr %ps7
  %wu7 = zext i16 %u7 to i32
  %ws7 = sext i16 %s7 to i32
  %ge7 = icmp sge i32 %wu7, %ws7
  %bit7 = zext i1 %ge7 to i32
  %odd7 = and i32 %bit7, %wu7
  %sum7 = add i32 %odd7, %sum6
  ret i32 %sum7
}

define i32 @main() {
  %n = call i32 @f(ptr @level, ptr @limit)
  %bad = icmp ne i32 %n, 8
  %rc = zext i1 %bad to i32
  ret i32 %rc
}
