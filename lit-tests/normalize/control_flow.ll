; RUN: %opt -passes=whittle-normalize -S < %s > %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: lli %t.ll
; RUN: check-normalize verify --seeds 30 %s

; Cases ascend and keep their weights. Blocks, phi entries and the preds comment follow them.
; CHECK-LABEL: @pick(
; CHECK: switch i32 %a0, label %[[OTHER:bb[0-9]+]] [
; CHECK-NEXT: i32 -1, label %[[LOW:bb[0-9]+]]
; CHECK-NEXT: i32 2, label %[[END:bb[0-9]+]]
; CHECK-NEXT: i32 5, label %[[END]]
; CHECK-NEXT: i32 9, label %[[HIGH:bb[0-9]+]]
; CHECK-NEXT: ], !prof [[WEIGHTS:![0-9]+]]
; CHECK: [[LOW]]:
; CHECK: [[HIGH]]:
; CHECK: [[OTHER]]:
; CHECK: [[END]]: ; preds = [[TOP:%bb[0-9]+]], [[TOP]], %[[LOW]], %[[HIGH]], %[[OTHER]]
; CHECK-NEXT: phi i32 [ 0, [[TOP]] ], [ 0, [[TOP]] ], [ 10, %[[LOW]] ], [ 90, %[[HIGH]] ], [ 7, %[[OTHER]] ]
define i32 @pick(i32 %x) {
top:
  switch i32 %x, label %other [ i32 9, label %high  i32 5, label %end  i32 -1, label %low  i32 2, label %end ], !prof !0
end:
  %r = phi i32 [ 7, %other ], [ 0, %top ], [ 90, %high ], [ 10, %low ], [ 0, %top ]
  ret i32 %r
other:
  br label %end
high:
  br label %end
low:
  br label %end
}

; A loop stands in one piece, before its exit.
; CHECK-LABEL: @count(
; CHECK: add
; CHECK: ret
define i32 @count(i32 %n) {
top:
  br label %head
exit:
  ret i32 %i
head:
  %i = phi i32 [ 0, %top ], [ %next, %body ]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %body
body:
  %next = add i32 %i, 1
  br label %head
}

; Unreachable code may use itself, and goes last.
; CHECK-LABEL: @knots(
; CHECK-NEXT: bb
; CHECK-NEXT: br label
; CHECK: ret i32
; CHECK: [[SELF:%op[0-9]+]] = add i32 [[SELF]], 1
define i32 @knots(i32 %x, i32 %y) {
top:
  br label %end
self:
  %a = add i32 %a, 1
  %b = mul i32 %c, %a
  %c = sub i32 %b, 2
  br label %end
one:
  br label %end
two:
  br label %end
ping:
  %p = add i32 %q, %x
  br label %pong
pong:
  %q = add i32 %p, %y
  br label %ping
end:
  %r = phi i32 [ 0, %top ], [ %c, %self ], [ 1, %one ], [ 2, %two ]
  ret i32 %r
}

define i32 @irreducible(i1 %side, i32 %n) {
top:
  %target = select i1 %side, ptr blockaddress(@irreducible, %left), ptr blockaddress(@irreducible, %right)
  indirectbr ptr %target, [ label %left, label %right ]
left:
  %l = phi i32 [ %n, %top ], [ %less, %right ]
  %zero = icmp eq i32 %l, 0
  br i1 %zero, label %end, label %right
right:
  %r = phi i32 [ %n, %top ], [ %l, %left ]
  %less = sub i32 %r, 1
  br label %left
end:
  ret i32 %l
}

define i32 @main() {
  %low = call i32 @pick(i32 -1)
  %high = call i32 @pick(i32 9)
  %sum = add i32 %low, %high
  %same = call i32 @count(i32 %sum)
  %zero = call i32 @irreducible(i1 false, i32 3)
  %total = add i32 %same, %zero
  %status = sub i32 %total, 100
  ret i32 %status
}

; CHECK: [[WEIGHTS]] = !{!"branch_weights", !"expected", i32 1, i32 11, i32 22, i32 55, i32 99}
!0 = !{!"branch_weights", !"expected", i32 1, i32 99, i32 55, i32 11, i32 22}
