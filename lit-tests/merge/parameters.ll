; Constants, globals and offsets that differ become the fewest parameters. Recursion stays a direct call.
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --implicit-check-not=@inner
; RUN: %runs 'whittle-merge<no-cost>' %s

; CHECK-LABEL: define linkonce_odr dso_local i32 @outer(
; CHECK-NEXT:    tail call i32 @{{[^ (]*}}.merged(i32 %n, i32 5, ptr @other, i64 4)
; CHECK-LABEL: define i32 @main(
; CHECK-NEXT:    call i32 @{{[^ (]*}}.merged(i32 2, i32 3, ptr @table, i64 0)
; CHECK-NEXT:    call i32 @{{[^ (]*}}.merged(i32 2, i32 5, ptr @other, i64 4)
; CHECK:       define internal i32 @{{[^ (]*}}.merged(i32 %0, i32 %1, ptr %2, i64 %3)
; CHECK:         call i32 @{{[^ (]*}}.merged(i32 %{{.*}}, i32 %1, ptr %2, i64 %3)

@table = global [2 x i32] [i32 10, i32 20]
@exported = global ptr @outer
@other = global [2 x i32] [i32 30, i32 40]

define internal i32 @inner(i32 %n) {
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %end, label %more
end:
  %field = getelementptr i8, ptr @table, i64 0
  %v = load i32, ptr %field
  ret i32 %v
more:
  %less = sub i32 %n, 1
  %rest = call i32 @inner(i32 %less)
  %scaled = mul i32 %rest, 3
  %r = add i32 %scaled, 3
  ret i32 %r
}

define linkonce_odr dso_local i32 @outer(i32 %n) {
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %end, label %more
end:
  %field = getelementptr i8, ptr @other, i64 4
  %v = load i32, ptr %field
  ret i32 %v
more:
  %less = sub i32 %n, 1
  %rest = call i32 @outer(i32 %less)
  %scaled = mul i32 %rest, 5
  %r = add i32 %scaled, 5
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @inner(i32 2)
  %b = call i32 @outer(i32 2)
  %sum = add i32 %a, %b
  %wrong = icmp ne i32 %sum, 1132
  %code = zext i1 %wrong to i32
  ret i32 %code
}
