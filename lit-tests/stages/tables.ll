; RUN: %opt -passes='whittle-tables<no-cost>' -pass-remarks-missed=whittle-tables -S %s -o %t.ll 2>&1 | FileCheck %s --check-prefix=WHY
; RUN: FileCheck %s < %t.ll
; RUN: %runs 'whittle-tables<no-cost>' %s
; Measured, the program runs and is smaller. Each table has a section if each function has.
; RUN: %opt -passes='whittle-tables<per-file>' %s | clang -O1 -fPIC -x ir - -o %t && %t
; RUN: clang -O1 -fPIC %s -o %t.plain && %no_larger %t %t.plain 99
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@a = private unnamed_addr constant [2 x i8] c"a\00"
@b = private unnamed_addr constant [2 x i8] c"b\00"
%row = type { i32, i64, ptr, i32 }

; CHECK-NOT: @rows =
@rows = internal constant [4 x %row] [
  %row { i32 -4, i64 100000, ptr @a, i32 1 }, %row { i32 90, i64 100007, ptr @b, i32 2 },
  %row { i32 12, i64 100200, ptr null, i32 3 }, %row { i32 -7, i64 100001, ptr @b, i32 4 } ]
; CHECK: @escapes = internal constant
; WHY-DAG: the table escapes stays as it is: its address is used
@escapes = internal constant [8 x i32] [i32 1, i32 5, i32 2, i32 7, i32 1, i32 5, i32 2, i32 7]
; CHECK: @wraps = internal constant
; WHY-DAG: the table wraps stays as it is: an index may wrap around
@wraps = internal constant [8 x i32] [i32 1, i32 5, i32 2, i32 7, i32 1, i32 5, i32 2, i32 7]
; CHECK: @watched = internal constant
; WHY-DAG: the table watched stays as it is: a read of it is volatile or atomic
@watched = internal constant [8 x i32] [i32 1, i32 5, i32 2, i32 7, i32 1, i32 5, i32 2, i32 7]
; CHECK: @public = constant
@public = constant [8 x i32] [i32 1, i32 5, i32 2, i32 7, i32 1, i32 5, i32 2, i32 7]
; CHECK: @placed = internal constant
@placed = internal constant [8 x i32] [i32 1, i32 5, i32 2, i32 7, i32 1, i32 5, i32 2, i32 7], section ".mine"

; The last field is never read.
; CHECK-DAG: = internal unnamed_addr constant [4 x i8] c"\FCZ\0C\F9", section ".rodata.rows.column
; CHECK-DAG: = internal unnamed_addr constant [4 x i8] c"\00\07\C8\01"
; CHECK-DAG: [[NAMES:@.+]] = internal unnamed_addr constant [4 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr [[NAMES]] to i64)) to i32), {{.*}}, i32 0,
; CHECK-NOT: .column.3

; CHECK-LABEL: @read(
; CHECK: load i8
; CHECK: add {{.*}}, 100000
; CHECK: inttoptr
define i64 @read(i64 %i) noinline minsize optsize {
entry:
  %p0 = getelementptr inbounds %row, ptr @rows, i64 %i
  %small = load i32, ptr %p0
  %p1 = getelementptr inbounds [4 x %row], ptr @rows, i64 0, i64 %i, i32 1
  %large = load i64, ptr %p1
  %p2 = getelementptr inbounds i8, ptr %p0, i64 16
  %name = load ptr, ptr %p2
  %wide = sext i32 %small to i64
  %sum = add i64 %wide, %large
  %is_null = icmp eq ptr %name, null
  br i1 %is_null, label %plain, label %named
plain:
  ret i64 %sum
named:
  %letter = load i8, ptr %name
  %number = zext i8 %letter to i64
  %product = mul i64 %sum, %number
  ret i64 %product
}

define ptr @others(i64 %i, ptr %out) {
  %p1 = getelementptr i32, ptr @wraps, i64 %i
  %v1 = load i32, ptr %p1
  store volatile i32 %v1, ptr %out
  %p2 = getelementptr inbounds i32, ptr @watched, i64 %i
  %v2 = load volatile i32, ptr %p2
  %p3 = getelementptr inbounds i32, ptr @public, i64 %i
  %v3 = load i32, ptr %p3
  store volatile i32 %v3, ptr %out
  %p4 = getelementptr inbounds i32, ptr @placed, i64 %i
  %v4 = load i32, ptr %p4
  store volatile i32 %v4, ptr %out
  %p = getelementptr inbounds i32, ptr @escapes, i64 %i
  ret ptr %p
}

define i32 @main() {
  %r0 = call i64 @read(i64 0)
  %r2 = call i64 @read(i64 2)
  %r3 = call i64 @read(i64 3)
  %s = add i64 %r0, %r2
  %t = add i64 %s, %r3
  ; 99996 * 97 + 100212 + 99994 * 98
  %wrong = icmp ne i64 %t, 19599236
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
