; The loader may replace these, so their callers keep calling them. Nothing is shared on BPF either.
; RUN: %opt -passes='whittle-shrink<no-cost>' -S %s | FileCheck %s --implicit-check-not="{{outlined|merged}}"
; RUN: sed 's/"loader-replaceable"//' %s | %opt -mtriple=bpfel -passes='whittle-shrink<no-cost>' -S \
; RUN:   | FileCheck %s --implicit-check-not="{{outlined|merged}}"

; CHECK: call i32 @a(
; CHECK: call i32 @b(

define i32 @main() {
  %x = call i32 @a(i32 1)
  %y = call i32 @b(i32 %x)
  ret i32 %y
}

define internal i32 @a(i32 %x) "loader-replaceable" {
  %a = mul i32 %x, 3
  %b = xor i32 %a, 9
  %c = add i32 %b, %x
  ret i32 %c
}

define internal i32 @b(i32 %x) "loader-replaceable" {
  %a = mul i32 %x, 5
  %b = xor i32 %a, 9
  %c = add i32 %b, %x
  ret i32 %c
}
