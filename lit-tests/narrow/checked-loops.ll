; Checked loops in shapes that clang seldom makes. None is copied for MemorySanitizer, from which a freeze hides too much.
; RUN: %opt -mtriple=x86_64-linux-gnu -passes=whittle-narrow -S %s | FileCheck %s
; RUN: sed 's/"for-msan"/sanitize_memory/' %s | %opt -mtriple=x86_64-linux-gnu -passes=whittle-narrow -S \
; RUN:   | not grep freeze

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

; The loop has no preheader, and a phi starts from the weight. Adding the preheader reorders the phi's entries.
; CHECK-LABEL: @starts_from_the_weight(
; CHECK: %last = phi {{.*}} [ %{{byte|loaded}}, %loop ], [
; CHECK: mul{{.*}} i16
define void @starts_from_the_weight(ptr noalias %d, ptr %a, i32 %k, i64 %n) "for-msan" {
entry:
  %none = icmp eq i64 %n, 0
  br i1 %none, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %last = phi i32 [ %k, %entry ], [ %byte, %loop ]
  %from = getelementptr inbounds i8, ptr %a, i64 %i
  %loaded = load i8, ptr %from
  %byte = zext i8 %loaded to i32
  %product = mul i32 %byte, %k
  %rounded = add i32 %product, 32
  %scaled = lshr i32 %rounded, 6
  %clipped = call i32 @llvm.umin.i32(i32 %scaled, i32 255)
  %mixed = xor i32 %clipped, %last
  %result = trunc i32 %mixed to i8
  %to = getelementptr inbounds i8, ptr %d, i64 %i
  store i8 %result, ptr %to
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The known range of an invariant is tested too, since frozen poison need not lie in it.
; CHECK-LABEL: @may_be_poison(
; CHECK: freeze
; CHECK: icmp {{.}}ge {{.*}}, 1
; CHECK: icmp {{.}}le {{.*}}, 999
; CHECK: mul i16
define void @may_be_poison(ptr noalias %d, ptr %a, i32 range(i32 1, 1000) %k, i64 %n) "for-msan" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %from = getelementptr inbounds i8, ptr %a, i64 %i
  %loaded = load i8, ptr %from
  %byte = zext i8 %loaded to i32
  %product = mul i32 %byte, %k
  %rounded = add i32 %product, 32
  %scaled = lshr i32 %rounded, 6
  %clipped = call i32 @llvm.umin.i32(i32 %scaled, i32 255)
  %result = trunc i32 %clipped to i8
  %to = getelementptr inbounds i8, ptr %d, i64 %i
  store i8 %result, ptr %to
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
