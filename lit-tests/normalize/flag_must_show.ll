; @one and @two differ in a nsw flag and a volatile marker, which llvm-diff does not report.
; After normalizing, exactly those two lines must differ: no fewer, no more.
; RUN: %opt -passes=whittle-normalize -S < %s > %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli
; RUN: %opt -passes=whittle-normalize -S < %t.ll | diff %t.ll -
; RUN: check-normalize verify %s
; RUN: sed '1,/^define.*@one(/d; /^}/,$d' %t.ll > %t.one
; RUN: sed '1,/^define.*@two(/d; /^}/,$d' %t.ll > %t.two
; RUN: not diff %t.one %t.two | FileCheck %s --implicit-check-not='{{^[<>]}}'
; CHECK: < [[A:%vl[0-9]+]] = add nsw i32 %a0, 4
; CHECK: < store i32 [[A]]
; CHECK: > [[A]] = add i32 %a0, 4
; CHECK: > store volatile i32 [[A]]

@slot = global i32 0

define i32 @one(i32 %x) {
  %a = add nsw i32 %x, 4
  store i32 %a, ptr @slot
  %b = mul i32 %a, %a
  ret i32 %b
}

define i32 @two(i32 %x) {
  %a = add i32 %x, 4
  store volatile i32 %a, ptr @slot
  %b = mul i32 %a, %a
  ret i32 %b
}

define i32 @main() {
  %r0 = call i32 @one(i32 1)
  %bad0 = icmp ne i32 %r0, 25
  %any0 = or i1 false, %bad0
  %r1 = call i32 @two(i32 1)
  %bad1 = icmp ne i32 %r1, 25
  %any1 = or i1 %any0, %bad1
  %rc = zext i1 %any1 to i32
  ret i32 %rc
}
