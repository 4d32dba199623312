; What names a label, a discardable local or the stack, or must not be merged, stays. So does a checked direct call.
; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s

; CHECK-LABEL: define void @a(
; CHECK:         asm sideeffect "again: jmp again"
; CHECK:         asm "mov %rsp, $0"
; CHECK:         store i32 1, ptr @counter
; CHECK:         call void @lonely()
; CHECK:         call void @one()
; CHECK:         ret void

$group = comdat any
@counter = private global i32 0, comdat($group)
@sink = global i64 0
declare void @lonely() nomerge
declare void @one()
declare void @two()

define void @a() comdat($group) {
  call void asm sideeffect "again: jmp again", ""()
  %top = call i64 asm "mov %rsp, $0", "=r"()
  store volatile i64 %top, ptr @sink
  store i32 1, ptr @counter
  call void @lonely()
  call void @one()
  ret void
}

define void @b() comdat($group) {
  call void asm sideeffect "again: jmp again", ""()
  %top = call i64 asm "mov %rsp, $0", "=r"()
  store volatile i64 %top, ptr @sink
  store i32 1, ptr @counter
  call void @lonely()
  call void @two()
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 4, !"kcfi", i32 1}
