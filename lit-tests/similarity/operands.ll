; Inputs, constants and callees may differ. Compares match in either direction, and commutative operands in either order.
; RUN: %opt -passes='print<whittle-similarity>' -disable-output %s 2>&1 | FileCheck %s

; CHECK:      1 groups of similar regions, 3 regions in all
; CHECK-NEXT: 3 regions of 6 instructions
; CHECK-NEXT:   @plain: %entry (add) to %entry (ret)
; CHECK-NEXT:   @turned: %entry (add) to %entry (ret)
; CHECK-NEXT:   @renamed: %entry (add) to %entry (ret)
; CHECK-NOT:  {{.}}

declare void @one(i32)
declare void @two(i32)

define i1 @plain(i32 %x, i32 %y) {
entry:
  %sum = add i32 %x, %y
  %gap = sub i32 %x, %sum
  %big = mul i32 %gap, 3
  call void @one(i32 %big)
  %less = icmp slt i32 %big, %y
  ret i1 %less
}

define i1 @turned(i32 %x, i32 %y) {
entry:
  %sum = add i32 %y, %x
  %gap = sub i32 %x, %sum
  %big = mul i32 3, %gap
  call void @one(i32 %big)
  %less = icmp sgt i32 %y, %big
  ret i1 %less
}

define i1 @renamed(i32 %y, i32 %x) {
entry:
  %sum = add i32 %x, %y
  %gap = sub i32 %x, %sum
  %big = mul i32 %gap, 99
  call void @two(i32 %big)
  %less = icmp slt i32 %big, %y
  ret i1 %less
}
