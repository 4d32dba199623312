; A ticket counter hands out the value it held before the update.
; The reads must stay above the store and the writing call; main must return 0.
; RUN: %opt -passes=whittle-normalize -S < %s > %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli
; RUN: %opt -passes=whittle-normalize -S < %t.ll | diff %t.ll -
; RUN: check-normalize verify %s
; RUN: FileCheck %s < %t.ll
; CHECK-LABEL: define i32 @take(
; CHECK: load
; CHECK-NEXT: store
; CHECK-LABEL: define i32 @drain(
; CHECK: load
; CHECK-NEXT: call void @reset

@next = global i32 100

define void @reset() {
  store i32 0, ptr @next
  ret void
}

define i32 @take(i32 %new) {
  %old = load i32, ptr @next
  store i32 %new, ptr @next
  ret i32 %old
}

define i32 @drain() {
  %left = load i32, ptr @next
  call void @reset()
  br label %out
out:
  ret i32 %left
}

define i32 @main() {
  %r0 = call i32 @take(i32 5)
  %bad0 = icmp ne i32 %r0, 100
  %any0 = or i1 false, %bad0
  %r1 = call i32 @drain()
  %bad1 = icmp ne i32 %r1, 5
  %any1 = or i1 %any0, %bad1
  %rc = zext i1 %any1 to i32
  ret i32 %rc
}
