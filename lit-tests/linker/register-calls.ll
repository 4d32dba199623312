; Thumb code calls through a register what one block calls three times, and a missing weak hook would then be a jump to
; address zero. So the branches between its calls stay, though they are shared around a function of this file.
; RUN: %opt -passes='whittle-outline<no-cost>' -pass-remarks-missed=whittle -S %s 2>%t.remarks | llc | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
; CHECK-NOT: blx
; REMARK: it would call through a register a symbol that it only called

; RUN: sed 's/^declare extern_weak \(.*\)/define internal \1 { ret void }/' %s | %opt -passes='whittle-outline<no-cost>' -S | %shares

target triple = "thumbv7m-none-eabi"

declare extern_weak void @hook(i32)
@port = global i32 0

define void @a(i1 %c) minsize optsize {
  call void @hook(i32 1)
  call void @hook(i32 2)
  fence seq_cst
  %v = load volatile i32, ptr @port
  br i1 %c, label %set, label %on
set:
  %w = mul i32 %v, 77
  store volatile i32 %w, ptr @port
  br label %on
on:
  store volatile i32 5, ptr @port
  call void @hook(i32 3)
  ret void
}

define i32 @b(i1 %c) minsize optsize {
  %v = load volatile i32, ptr @port
  br i1 %c, label %set, label %on
set:
  %w = mul i32 %v, 77
  store volatile i32 %w, ptr @port
  br label %on
on:
  store volatile i32 5, ptr @port
  ret i32 0
}
