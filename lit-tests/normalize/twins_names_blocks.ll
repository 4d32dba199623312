; @one and @two differ only in value names and block layout.
; After normalizing, their bodies must be textually equal, and a second run must change nothing.
; RUN: %opt -passes=whittle-normalize -S < %s > %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli
; RUN: %opt -passes=whittle-normalize -S < %t.ll | diff %t.ll -
; RUN: check-normalize verify %s
; RUN: sed '1,/^define.*@one(/d; /^}/,$d' %t.ll > %t.one
; RUN: sed '1,/^define.*@two(/d; /^}/,$d' %t.ll > %t.two
; RUN: diff %t.one %t.two
; RUN: FileCheck %s < %t.two
; CHECK: br label %[[HEAD:bb[0-9]+]]
; CHECK: br i1 %op{{[0-9]+}}, label %[[STEP:bb[0-9]+]], label %[[DONE:bb[0-9]+]]
; CHECK: [[STEP]]:
; CHECK: br label %[[HEAD]]
; CHECK: [[DONE]]:

define i32 @one(i32 %n) {
start:
  br label %head
head:
  %i = phi i32 [ 0, %start ], [ %i1, %step ]
  %s = phi i32 [ 0, %start ], [ %s1, %step ]
  %go = icmp slt i32 %i, %n
  br i1 %go, label %step, label %done
step:
  %s1 = add i32 %s, %i
  %i1 = add i32 %i, 1
  br label %head
done:
  ret i32 %s
}

define i32 @two(i32 %limit) {
a:
  br label %b
d:
  ret i32 %sum
c:
  %sum.n = add i32 %sum, %k
  %k.n = add i32 %k, 1
  br label %b
b:
  %k = phi i32 [ 0, %a ], [ %k.n, %c ]
  %sum = phi i32 [ 0, %a ], [ %sum.n, %c ]
  %more = icmp slt i32 %k, %limit
  br i1 %more, label %c, label %d
}

define i32 @main() {
  %r0 = call i32 @one(i32 5)
  %bad0 = icmp ne i32 %r0, 10
  %any0 = or i1 false, %bad0
  %r1 = call i32 @two(i32 5)
  %bad1 = icmp ne i32 %r1, 10
  %any1 = or i1 %any0, %bad1
  %rc = zext i1 %any1 to i32
  ret i32 %rc
}
