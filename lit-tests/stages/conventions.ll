; RUN: %opt -passes='whittle-conventions<no-cost>' -S %s | FileCheck %s
; RUN: %runs 'whittle-conventions<no-cost>' %s
; So few calls do not pay for a wrapper.
; RUN: %opt -passes=whittle-conventions -S %s | not grep preserv
target triple = "x86_64-unknown-linux-gnu"

define signext i8 @step(i8 zeroext %x) noinline nounwind {
  call void asm sideeffect "xor %ecx, %ecx; xor %esi, %esi; xor %r8d, %r8d", "~{rcx},~{rsi},~{r8},~{flags}"()
  %r = add i8 %x, 3
  ret i8 %r
}

; The last call is a jump, and stays one.
; CHECK-LABEL: @calls(
; CHECK-COUNT-2: call preserve_mostcc signext i8 @calls.preserving(i8 zeroext
; CHECK: tail call signext i8 @step(
define signext i8 @calls(i8 %a, i8 %b, i8 %c, i8 %d, i8 %e) noinline uwtable {
  %r = call signext i8 @step(i8 zeroext %a)
  %s = call signext i8 @step(i8 zeroext %r)
  %t = add i8 %s, %b
  %u = mul i8 %t, %d
  %v = xor i8 %u, %e
  %w = tail call signext i8 @step(i8 zeroext %v)
  ret i8 %w
}

; CHECK-LABEL: @catches(
; CHECK-COUNT-2: invoke signext i8 @step(
define void @catches() uwtable personality ptr @step {
  invoke signext i8 @step(i8 zeroext 1) to label %next unwind label %pad
next:
  invoke signext i8 @step(i8 zeroext 2) to label %end unwind label %pad
end:
  ret void
pad:
  landingpad { ptr, i32 } cleanup
  unreachable
}

; CHECK-LABEL: @traced(
; CHECK-COUNT-2: call signext i8 @step(
define void @traced() "patchable-function-entry"="2" {
  call signext i8 @step(i8 zeroext 1)
  call signext i8 @step(i8 zeroext 2)
  ret void
}

define i32 @main() {
  %r = call signext i8 @calls(i8 1, i8 2, i8 3, i8 4, i8 5)
  %difference = sub i8 %r, 36
  %status = zext i8 %difference to i32
  ret i32 %status
}

; CHECK: define internal preserve_mostcc signext i8 @calls.preserving(i8 zeroext %0)
; CHECK-NEXT: call signext i8 @step(i8 zeroext %0)
