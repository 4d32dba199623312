; Values must map one to one, and types and predicates must agree.
; RUN: %opt -passes='print<whittle-similarity>' -disable-output %s 2>&1 | FileCheck %s

; CHECK: 0 groups of similar regions

define i1 @model(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %b = icmp ult i32 %a, %x
  ret i1 %b
}

define i1 @other_input(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %b = icmp ult i32 %a, %y
  ret i1 %b
}

define i1 @one_input_twice(i32 %x) {
  %a = sub i32 %x, %x
  %b = icmp ult i32 %a, %x
  ret i1 %b
}

define i1 @other_type(i64 %x, i64 %y) {
  %a = sub i64 %x, %y
  %b = icmp ult i64 %a, %x
  ret i1 %b
}

define i1 @other_predicate(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %b = icmp slt i32 %a, %x
  ret i1 %b
}
