; @one and @two differ only in commuted operands, a mirrored compare and the order of pure instructions.
; After normalizing, their bodies must be textually equal; the sub must keep its operand order.
; RUN: %opt -passes=whittle-normalize -S < %s > %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli
; RUN: %opt -passes=whittle-normalize -S < %t.ll | diff %t.ll -
; RUN: check-normalize verify %s
; RUN: sed '1,/^define.*@one(/d; /^}/,$d' %t.ll > %t.one
; RUN: sed '1,/^define.*@two(/d; /^}/,$d' %t.ll > %t.two
; RUN: diff %t.one %t.two
; RUN: FileCheck %s < %t.two
; CHECK: [[Q:%vl[0-9]+]] = xor i32 %a1, 9
; CHECK: [[BOTH:%op[0-9]+]] = and
; CHECK: sub i32 [[Q]], [[BOTH]]

define i32 @one(i32 %x, i32 %y) {
  %p = mul i32 %x, 3
  %q = xor i32 %y, 9
  %both = and i32 %p, %q
  %lt = icmp ult i32 %p, %q
  %d = sub i32 %q, %both
  %r = select i1 %lt, i32 %d, i32 %x
  ret i32 %r
}

define i32 @two(i32 %x, i32 %y) {
  %q = xor i32 9, %y
  %p = mul i32 %x, 3
  %lt = icmp ugt i32 %q, %p
  %both = and i32 %q, %p
  %d = sub i32 %q, %both
  %r = select i1 %lt, i32 %d, i32 %x
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @one(i32 1, i32 6)
  %bad0 = icmp ne i32 %r0, 12
  %any0 = or i1 false, %bad0
  %r1 = call i32 @two(i32 1, i32 6)
  %bad1 = icmp ne i32 %r1, 12
  %any1 = or i1 %any0, %bad1
  %rc = zext i1 %any1 to i32
  ret i32 %rc
}
