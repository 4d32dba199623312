; RUN: %opt -passes='whittle-delta<join-exits>' -S %s | FileCheck %s

; CHECK-LABEL: @joined(
; CHECK-NEXT:  entry:
; CHECK-NEXT:    br i1 %c, label %work, label %full
; CHECK:         phi i32 [ %y, %work ], [ 0, %entry ]
; CHECK-NOT:   bare:
define i32 @joined(i1 %c, i32 %x) {
entry:
  br i1 %c, label %work, label %bare
work:
  %y = add i32 %x, 1
  br label %full
full:
  %r = phi i32 [ %y, %work ]
  ret i32 %r
bare:
  ret i32 7
}

; The other exit needs a value that a new edge would bypass.
; CHECK-LABEL: @apart(
; CHECK:         br i1 %c, label %work, label %bare
define i32 @apart(i1 %c, i32 %x) {
entry:
  br i1 %c, label %work, label %bare
work:
  %y = add i32 %x, 1
  br label %full
full:
  %r = mul i32 %y, %y
  ret i32 %r
bare:
  ret i32 7
}
