; A region may return, or leave for blocks whose phis take its values. The helper says which exit it took.
; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s
; RUN: %runs 'whittle-outline<no-cost>' %s

; CHECK-LABEL: define i32 @a(
; CHECK:       work:
; CHECK-NEXT:    [[OUT:%.*]] = tail call { i32, i1 } @{{[^ (]*}}.outlined(i32 %x)
; CHECK-NEXT:    [[VALUE:%.*]] = extractvalue { i32, i1 } [[OUT]], 0
; CHECK-NEXT:    [[EXIT:%.*]] = extractvalue { i32, i1 } [[OUT]], 1
; CHECK-NEXT:    br i1 [[EXIT]], label %{{[0-9]+}}, label %join
; CHECK:         ret i32 %x
; CHECK:       join:
; CHECK-NEXT:    %v = phi i32 [ 7, %entry ], [ [[VALUE]], %work ]

define i32 @a(i32 %x) {
entry:
  %skip = icmp eq i32 %x, 0
  br i1 %skip, label %join, label %work
work:
  %low = and i32 %x, 3
  switch i32 %low, label %even [ i32 1, label %early
                                 i32 3, label %odd ]
early:
  ret i32 %x
even:
  %half = lshr i32 %x, 1
  br label %join
odd:
  %triple = mul i32 %x, 3
  br label %join
join:
  %v = phi i32 [ 7, %entry ], [ %half, %even ], [ %triple, %odd ]
  %r = add i32 %v, 100
  ret i32 %r
}

define i32 @b(i32 %x) {
entry:
  switch i32 %x, label %work [ i32 0, label %join ]
work:
  %low = and i32 %x, 3
  switch i32 %low, label %even [ i32 1, label %early
                                 i32 3, label %odd ]
early:
  ret i32 %x
even:
  %half = lshr i32 %x, 1
  br label %join
odd:
  %triple = mul i32 %x, 3
  br label %join
join:
  %v = phi i32 [ 9, %entry ], [ %half, %even ], [ %triple, %odd ]
  %r = sub i32 0, %v
  ret i32 %r
}

define i32 @main() "nooutline" {
  %skipped = call i32 @a(i32 0)
  %early = call i32 @a(i32 5)
  %even = call i32 @b(i32 8)
  %odd = call i32 @b(i32 7)
  %left = mul i32 %skipped, %early
  %right = mul i32 %even, %odd
  %sum = add i32 %left, %right
  %wrong = icmp ne i32 %sum, 619
  %code = zext i1 %wrong to i32
  ret i32 %code
}
