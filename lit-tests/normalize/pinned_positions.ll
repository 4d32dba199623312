; A musttail call must stay next to its ret and a landingpad first in its block, even with unused values around.
; A division must stay below the call that may exit. The output must verify and main must return 0.
; RUN: %opt -passes=whittle-normalize -S < %s > %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli
; RUN: %opt -passes=whittle-normalize -S < %t.ll | diff %t.ll -
; RUN: check-normalize verify %s
; RUN: FileCheck %s < %t.ll
; CHECK: shl
; CHECK-NEXT: musttail call
; CHECK-NEXT: ret
; CHECK: landingpad
; CHECK: xor
; CHECK: call void @stop_if_zero
; CHECK-NEXT: udiv

declare void @exit(i32)
declare i32 @__gxx_personality_v0(...)

define i32 @inc(i32 %v) {
  %r = add i32 %v, 1
  ret i32 %r
}

define i32 @forward(i32 %v) {
  %unused = shl i32 %v, 4
  %r = musttail call i32 @inc(i32 %v)
  ret i32 %r
}

define i32 @guarded(i32 %v) personality ptr @__gxx_personality_v0 {
entry:
  %r = invoke i32 @forward(i32 %v) to label %fine unwind label %pad
fine:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  %spare = xor i32 %v, 1
  resume { ptr, i32 } %e
}

define void @stop_if_zero(i32 %d) {
  %z = icmp eq i32 %d, 0
  br i1 %z, label %stop, label %back
stop:
  call void @exit(i32 0)
  unreachable
back:
  ret void
}

define i32 @main() {
  %n = call i32 @guarded(i32 -1)
  call void @stop_if_zero(i32 %n)
  %q = udiv i32 7, %n
  %rc = or i32 %q, 1
  ret i32 %rc
}
