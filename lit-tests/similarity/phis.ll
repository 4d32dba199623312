; A phi matches by where its predecessors stand, whatever the order of its entries or of the blocks.
; RUN: %opt -passes='print<whittle-similarity><min-length=6>' -disable-output %s 2>&1 | FileCheck %s

; CHECK:      1 groups of similar regions, 2 regions in all
; CHECK-NEXT: 2 regions of 7 instructions
; CHECK-NEXT:   @model: %entry (br) to %join (ret)
; CHECK-NEXT:   @shuffled: %entry (br) to %join (ret)

define i32 @model(i1 %c, i32 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %l = add i32 %x, 1
  br label %join
right:
  %r = mul i32 %x, 2
  br label %join
join:
  %v = phi i32 [ %l, %left ], [ %x, %right ]
  ret i32 %v
}

define i32 @shuffled(i1 %c, i32 %x) {
entry:
  br i1 %c, label %left, label %right
join:
  %v = phi i32 [ %x, %right ], [ %l, %left ]
  ret i32 %v
right:
  %r = mul i32 %x, 2
  br label %join
left:
  %l = add i32 %x, 1
  br label %join
}

define i32 @other_predecessors(i1 %c, i32 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %l = add i32 %x, 1
  br label %join
right:
  %r = mul i32 %x, 2
  br label %join
join:
  %v = phi i32 [ %x, %left ], [ %r, %right ]
  ret i32 %v
}
