; RUN: %opt -passes='whittle-tails<no-cost>' -S %s | FileCheck %s
; RUN: %runs 'whittle-tails<no-cost>' %s
; RUN: %opt -passes='whittle-shrink<no-cost;effort=max;no-whittle-tails;no-whittle-merge;no-whittle-outline;no-whittle-variants>' -S %s | FileCheck %s --check-prefix=OFF
; OFF-LABEL: @arms(
; OFF-COUNT-3: call i32 @note(

@sum = global i32 0

define i32 @note(i32 %x) noinline {
  %old = load i32, ptr @sum
  %scaled = mul i32 %old, 3
  %new = add i32 %scaled, %x
  store i32 %new, ptr @sum
  ret i32 %new
}

; One arm lacks the flag, so the shared one does.
; CHECK-LABEL: @arms(
; CHECK: [[K:%.+]] = phi i32 [ 21, %a ], [ 34, %b ], [ 47, %c ]
; CHECK-NEXT: [[N:%.+]] = call i32 @note(i32 [[K]])
; CHECK-NEXT: = add i32 [[N]], %y
; CHECK-NOT: call
define i32 @arms(i32 %x, i32 %y) {
entry:
  switch i32 %x, label %end [ i32 1, label %a  i32 2, label %b  i32 3, label %c ]
a:
  %a1 = call i32 @note(i32 21)
  %a2 = add nsw i32 %a1, %y
  br label %end
b:
  %b1 = call i32 @note(i32 34)
  %b2 = add i32 %b1, %y
  br label %end
c:
  %c1 = call i32 @note(i32 47)
  %c2 = add nsw i32 %c1, %y
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ %a2, %a ], [ %b2, %b ], [ %c2, %c ]
  ret i32 %r
}

; Once the inner blocks are one, the branches before them are alike too.
; CHECK-LABEL: @branching(
; CHECK-COUNT-2: call i32 @note(
; CHECK-NOT: call
define void @branching(i1 %which) {
entry:
  br i1 %which, label %a, label %b
a:
  %a1 = call i32 @note(i32 1)
  %a2 = icmp sgt i32 %a1, 5
  br i1 %a2, label %a.large, label %end
a.large:
  call i32 @note(i32 10)
  br label %end
b:
  %b1 = call i32 @note(i32 2)
  %b2 = icmp sgt i32 %b1, 5
  br i1 %b2, label %b.large, label %end
b.large:
  call i32 @note(i32 20)
  br label %end
end:
  ret void
}

; CHECK-LABEL: @other_use(
; CHECK-COUNT-2: call i32 @note(
define i32 @other_use(i1 %which) {
entry:
  br i1 %which, label %a, label %b
a:
  %a1 = call i32 @note(i32 1)
  br label %end
b:
  call i32 @note(i32 2)
  br label %end
end:
  %r = phi i32 [ %a1, %a ], [ 7, %b ]
  ret i32 %r
}

; CHECK-LABEL: @nomerge(
; CHECK-COUNT-2: call i32 @note(
define void @nomerge(i1 %which) {
  br i1 %which, label %a, label %b
a:
  call i32 @note(i32 1) nomerge
  ret void
b:
  call i32 @note(i32 2) nomerge
  ret void
}

; CHECK-LABEL: @divisors(
; CHECK: udiv i32 %x, 3
; CHECK: udiv i32 %x, 7
define i32 @divisors(i1 %which, i32 %x) {
  br i1 %which, label %a, label %b
a:
  %a1 = udiv i32 %x, 3
  ret i32 %a1
b:
  %b1 = udiv i32 %x, 7
  ret i32 %b1
}

; A loop's entry is not joined with its latch.
; CHECK-LABEL: @loop(
; CHECK-COUNT-2: call i32 @note(
define void @loop() {
entry:
  call i32 @note(i32 1)
  br label %header
header:
  %now = load i32, ptr @sum
  %done = icmp ugt i32 %now, 50
  br i1 %done, label %end, label %latch
latch:
  call i32 @note(i32 2)
  br label %header
end:
  ret void
}

; CHECK-LABEL: @main(
define i32 @main() {
  call void @branching(i1 true)
  call void @branching(i1 false)
  call void @branching(i1 false)
  %r = call i32 @arms(i32 2, i32 2147483647)
  %wrong = icmp ne i32 %r, -2147483402
  %status = zext i1 %wrong to i32
  ret i32 %status
}
