; Equal functions fold. A thunk or alias stays only where linkage or an address needs one. Callers then fold in turn.
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --implicit-check-not=@local --implicit-check-not=@via_local
; RUN: %runs 'whittle-merge<no-cost>' %s

; CHECK:       @anonymous = unnamed_addr alias i32 (i32), ptr @kept
; CHECK-LABEL: define i32 @kept(i32 %x)
; CHECK-NEXT:    %a = mul i32 %x, %x
; CHECK-LABEL: define internal i32 @compared(
; CHECK-NEXT:    tail call i32 @kept.local(i32 %x)
; CHECK-LABEL: define weak i32 @replaceable(
; CHECK-NEXT:    tail call i32 @kept.local(i32 %x)
; CHECK-LABEL: define i32 @main(
; CHECK-NEXT:    call i32 @via_kept(i32 2)
; CHECK-NEXT:    call i32 @via_kept(i32 3)
; CHECK-NEXT:    call i32 @compared(i32 4)
; CHECK-NEXT:    call i32 @replaceable(i32 5)

; Where the linker folds for nothing, small functions get no thunk.
; RUN: %opt -passes=whittle-shrink -S %s | FileCheck %s --check-prefix=LINKER
; LINKER-LABEL: define internal i32 @compared(
; LINKER-NEXT:    %a = mul i32 %x, %x

@pointer = global ptr @compared

define i32 @kept(i32 noundef %x) { %a = mul nsw i32 %x, %x  %b = add i32 %a, 7  ret i32 %b }
define internal i32 @local(i32 %x) { %a = mul i32 %x, %x  %b = add i32 7, %a  ret i32 %b }
define i32 @anonymous(i32 %x) unnamed_addr { %a = mul i32 %x, %x  %b = add i32 %a, 7  ret i32 %b }
define internal i32 @compared(i32 %x) { %a = mul i32 %x, %x  %b = add i32 %a, 7  ret i32 %b }
define weak i32 @replaceable(i32 %x) { %a = mul i32 %x, %x  %b = add i32 %a, 7  ret i32 %b }

define internal i32 @local_too(i32 %x) { %a = mul i32 %x, %x  %b = add i32 7, %a  ret i32 %b }
define internal i32 @via_kept(i32 %x) { %r = call i32 @local_too(i32 %x)  ret i32 %r }
define internal i32 @via_local(i32 %x) { %r = call i32 @local(i32 %x)  ret i32 %r }

define i32 @main() {
  %a = call i32 @via_kept(i32 2)
  %b = call i32 @via_local(i32 3)
  %c = call i32 @compared(i32 4)
  %d = call i32 @replaceable(i32 5)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  %stored = load volatile ptr, ptr @pointer
  %same = icmp eq ptr %stored, @kept
  %wrong = icmp ne i32 %sum, 82
  %either = or i1 %same, %wrong
  %code = zext i1 %either to i32
  ret i32 %code
}
