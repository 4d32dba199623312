; A zero-extended and a sign-extended i16 need 17 bits to compare; samesign does not survive narrowing either.
; Neither compare may be rebuilt unchanged in i16; main must return 0.
; REQUIRES: llvm-20-or-newer
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: check-narrow prove %s %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli

; CHECK: %c = icmp sgt i32 %wu, %ws
; CHECK: %c = icmp ugt i16 %a, %b

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i1 @mixed(i16 %u, i16 %s) {
  %wu = zext i16 %u to i32
  %ws = sext i16 %s to i32
  %c = icmp sgt i32 %wu, %ws
  ret i1 %c
}

define i1 @same(i16 %a, i16 %b) {
  %wa = zext i16 %a to i32
  %wb = zext i16 %b to i32
  %c = icmp samesign ugt i32 %wa, %wb
  ret i1 %c
}

define i32 @main() {
  %r0 = call i1 @mixed(i16 -2, i16 7)
  %bad0 = icmp ne i1 %r0, true
  %any0 = or i1 false, %bad0
  %r1 = call i1 @mixed(i16 -1, i16 -1)
  %bad1 = icmp ne i1 %r1, true
  %any1 = or i1 %any0, %bad1
  %r2 = call i1 @same(i16 -2, i16 7)
  %bad2 = icmp ne i1 %r2, true
  %any2 = or i1 %any1, %bad2
  %rc = zext i1 %any2 to i32
  ret i32 %rc
}
