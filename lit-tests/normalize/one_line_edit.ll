; @two is @one plus a single store at the top.
; After normalizing, the two bodies must differ by that one line only.
; RUN: %opt -passes=whittle-normalize -S < %s > %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli
; RUN: %opt -passes=whittle-normalize -S < %t.ll | diff %t.ll -
; RUN: check-normalize verify %s
; RUN: sed '1,/^define.*@one(/d; /^}/,$d' %t.ll > %t.one
; RUN: sed '1,/^define.*@two(/d; /^}/,$d' %t.ll > %t.two
; RUN: not diff %t.one %t.two | FileCheck %s --implicit-check-not='{{^[<>]}}'
; CHECK: > store i32 0, ptr %a0

@buf = global [8 x i32] zeroinitializer

define i32 @one(ptr %p, i32 %x) {
  %at0 = getelementptr i32, ptr %p, i64 1
  %v0 = mul i32 %x, 3
  store i32 %v0, ptr %at0
  %at1 = getelementptr i32, ptr %p, i64 2
  %v1 = mul i32 %x, 4
  store i32 %v1, ptr %at1
  %at2 = getelementptr i32, ptr %p, i64 3
  %v2 = mul i32 %x, 5
  store i32 %v2, ptr %at2
  %at3 = getelementptr i32, ptr %p, i64 4
  %v3 = mul i32 %x, 6
  store i32 %v3, ptr %at3
  %at4 = getelementptr i32, ptr %p, i64 5
  %v4 = mul i32 %x, 7
  store i32 %v4, ptr %at4
  %at5 = getelementptr i32, ptr %p, i64 6
  %v5 = mul i32 %x, 8
  store i32 %v5, ptr %at5
  ret i32 %v5
}

define i32 @two(ptr %p, i32 %x) {
  store i32 0, ptr %p
  %at0 = getelementptr i32, ptr %p, i64 1
  %v0 = mul i32 %x, 3
  store i32 %v0, ptr %at0
  %at1 = getelementptr i32, ptr %p, i64 2
  %v1 = mul i32 %x, 4
  store i32 %v1, ptr %at1
  %at2 = getelementptr i32, ptr %p, i64 3
  %v2 = mul i32 %x, 5
  store i32 %v2, ptr %at2
  %at3 = getelementptr i32, ptr %p, i64 4
  %v3 = mul i32 %x, 6
  store i32 %v3, ptr %at3
  %at4 = getelementptr i32, ptr %p, i64 5
  %v4 = mul i32 %x, 7
  store i32 %v4, ptr %at4
  %at5 = getelementptr i32, ptr %p, i64 6
  %v5 = mul i32 %x, 8
  store i32 %v5, ptr %at5
  ret i32 %v5
}

define i32 @main() {
  %r0 = call i32 @one(ptr @buf, i32 2)
  %bad0 = icmp ne i32 %r0, 16
  %any0 = or i1 false, %bad0
  %r1 = call i32 @two(ptr @buf, i32 2)
  %bad1 = icmp ne i32 %r1, 16
  %any1 = or i1 %any0, %bad1
  %rc = zext i1 %any1 to i32
  ret i32 %rc
}
