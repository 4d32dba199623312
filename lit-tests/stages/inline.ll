; RUN: %opt -passes=whittle-inline -pass-remarks-missed=whittle-inline -S %s -o %t.ll 2>&1 | FileCheck %s --check-prefix=WHY
; RUN: FileCheck %s < %t.ll
; RUN: %runs whittle-inline %s
target triple = "x86_64-unknown-linux-gnu"

@sum = global i32 0

define void @note(i32 %x) noinline #0 {
  %old = load i32, ptr @sum
  %new = add i32 %old, %x
  store i32 %new, ptr @sum
  ret void
}

; Its frame and unwind entry outweigh a second copy.
; CHECK-NOT: @small(
define internal i32 @small(i32 %x) #0 {
  call void @note(i32 %x)
  %r = add i32 %x, 1
  ret i32 %r
}

; CHECK: define internal i32 @marked(
; WHY-DAG: marked is not inlined: it is marked noinline
define internal i32 @marked(i32 %x) noinline #0 {
  call void @note(i32 %x)
  %r = add i32 %x, 1
  ret i32 %r
}

; CHECK: define internal i32 @placed(
; WHY-DAG: placed is not inlined: one of its callers is compiled in another way
define internal i32 @placed(i32 %x) #0 section ".text.ram" {
  call void @note(i32 %x)
  %r = add i32 %x, 1
  ret i32 %r
}

; CHECK: define internal ptr @inspects(
; WHY-DAG: inspects is not inlined: it needs a frame of its own
define internal ptr @inspects() #0 {
  %r = call ptr @llvm.returnaddress(i32 0)
  ret ptr %r
}

; CHECK: define internal i32 @large(
define internal i32 @large(i32 %x) #0 {
  call void @note(i32 1000)
  call void @note(i32 2000)
  call void @note(i32 3000)
  call void @note(i32 4000)
  call void @note(i32 5000)
  call void @note(i32 6000)
  call void @note(i32 7000)
  call void @note(i32 8000)
  ret i32 %x
}

; CHECK-LABEL: define i32 @first(
; CHECK-NEXT: call void @note(i32 %x)
; CHECK-NEXT: add i32 %x, 1
define i32 @first(i32 %x) #0 {
  %a = call i32 @small(i32 %x)
  %b = call i32 @marked(i32 %a)
  %c = call i32 @large(i32 %b)
  %d = call i32 @large(i32 %c)
  %caller = call ptr @inspects()
  ret i32 %d
}

; CHECK-LABEL: define i32 @main(
; CHECK-NEXT: call void @note(i32 4)
; CHECK-NEXT: call i32 @placed(i32 5)
define i32 @main() #0 {
  %a = call i32 @small(i32 4)
  %b = call i32 @placed(i32 %a)
  %c = call i32 @first(i32 %b)
  %d = call i32 @large(i32 %c)
  %sum = load i32, ptr @sum
  %both = add i32 %sum, %d
  %status = sub i32 %both, 108030
  ret i32 %status
}

attributes #0 = { minsize optsize nounwind uwtable }
