; Near-copies share a body, and a selector guards what only one of them does. Unlike functions stay apart.
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s
; RUN: %runs 'whittle-merge<no-cost>' %s

; CHECK-LABEL: define i32 @unlike(
; CHECK-NEXT:    sdiv
; CHECK-LABEL: define i32 @main(
; CHECK-NEXT:    call i32 @{{[^ (]*}}.merged(i32 3, ptr poison, i32 0)
; CHECK-NEXT:    call i32 @{{[^ (]*}}.merged(i32 3, ptr @log, i32 1)
; CHECK:       define internal i32 @{{[^ (]*}}.merged(i32 %0, ptr %1, i32 %2)
; CHECK:         mul i32 %{{.*}}, 1000
; CHECK:         and i32 %2, 1
; CHECK:         store volatile i32 %{{.*}}, ptr %1
; CHECK-NOT:     mul i32 %{{.*}}, 1000

@log = global i32 0

define internal i32 @quiet(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %mixed, %loop ]
  %scaled = mul i32 %sum, 1000
  %more = add i32 %scaled, %i
  %cut = urem i32 %more, 9973
  %mixed = xor i32 %cut, 85
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %mixed
}

define internal i32 @loud(i32 %n, ptr %to) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %mixed, %loop ]
  %scaled = mul i32 %sum, 1000
  %more = add i32 %scaled, %i
  %cut = urem i32 %more, 9973
  %mixed = xor i32 %cut, 85
  store volatile i32 %mixed, ptr %to
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %mixed
}

define i32 @unlike(i32 %n) {
  %a = sdiv i32 %n, 3
  %b = ashr i32 %a, 1
  %c = or i32 %b, %n
  ret i32 %c
}

define i32 @main() {
  %a = call i32 @quiet(i32 3)
  %b = call i32 @loud(i32 3, ptr @log)
  %logged = load i32, ptr @log
  %same = icmp eq i32 %a, %b
  %kept = icmp eq i32 %a, %logged
  %right = and i1 %same, %kept
  %code = select i1 %right, i32 0, i32 1
  ret i32 %code
}
