; A loop's header phis move with it: what they take from outside becomes a parameter.
; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s
; RUN: %runs 'whittle-outline<no-cost>' %s

; CHECK-LABEL: define i32 @a(
; CHECK:       loop:
; CHECK-NEXT:    tail call i32 @{{[^ (]*}}.outlined(i32 %n, i32 1)
; CHECK-LABEL: define i32 @b(
; CHECK:       loop:
; CHECK-NEXT:    tail call i32 @{{[^ (]*}}.outlined(i32 4, i32 %n)
; CHECK:       define internal i32 @{{[^ (]*}}.outlined(
; CHECK-COUNT-2: phi i32

define i32 @a(i32 %n) {
entry:
  %none = icmp eq i32 %n, 0
  br i1 %none, label %done, label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %down, %loop ]
  %product = phi i32 [ 1, %entry ], [ %more, %loop ]
  %more = mul i32 %product, %i
  %down = sub i32 %i, 1
  %again = icmp ne i32 %down, 0
  br i1 %again, label %loop, label %done
done:
  %r = phi i32 [ 1, %entry ], [ %more, %loop ]
  ret i32 %r
}

define i32 @b(i32 %n) {
entry:
  switch i32 %n, label %loop [ i32 0, label %done ]
loop:
  %i = phi i32 [ 4, %entry ], [ %down, %loop ]
  %product = phi i32 [ %n, %entry ], [ %more, %loop ]
  %more = mul i32 %product, %i
  %down = sub i32 %i, 1
  %again = icmp ne i32 %down, 0
  br i1 %again, label %loop, label %done
done:
  %r = phi i32 [ 0, %entry ], [ %more, %loop ]
  ret i32 %r
}

define i32 @main() "nooutline" {
  %a = call i32 @a(i32 5)
  %b = call i32 @b(i32 5)
  %wrong = icmp ne i32 %a, %b
  %code = zext i1 %wrong to i32
  ret i32 %code
}
