; RUN: %opt -passes=whittle-normalize -S < %s > %t.ll
; RUN: FileCheck %s --check-prefix=DEFAULT < %t.ll
; RUN: %opt -passes='whittle-normalize<no-preserve-order;rename-all;fold-all;reorder-operands>' -S < %s | diff %t.ll -
; RUN: %opt -passes='whittle-normalize<preserve-order>' -S %s | FileCheck %s --check-prefix=PRESERVE
; RUN: %opt -passes='whittle-normalize<no-rename-all>' -S %s | FileCheck %s --check-prefix=KEEP
; RUN: %opt -passes='whittle-normalize<no-reorder-operands>' -S %s | FileCheck %s --check-prefix=OPERANDS
; RUN: %opt -passes='whittle-normalize<no-fold-all>' -S < %s > %t.spelled
; RUN: FileCheck %s --check-prefix=SPELL < %t.spelled
; RUN: %opt -passes='whittle-normalize<no-fold-all>' -S < %t.spelled | diff %t.spelled -
; RUN: not %opt -passes='whittle-normalize<fold>' -S %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN

; DEFAULT: [[SUM:%vl[0-9]+]] = add i32 %a0, %a1
; DEFAULT-NEXT: [[PRODUCT:%op[0-9]+]] = mul i32 [[SUM]], 3
; DEFAULT-NEXT: store i32 [[PRODUCT]], ptr %a2
; DEFAULT-NEXT: icmp slt i32 %a0, 5

; PRESERVE: %vl{{[0-9]+}} = icmp sgt i32 5, %a0
; PRESERVE-NEXT: add i32 %a1, %a0
; PRESERVE: ret i1
; PRESERVE: br label

; KEEP: define i1 @f(i32 %a1, i32 %a1_, ptr %out)
; KEEP-NEXT: start:
; KEEP-NEXT: %sum = add i32 %a1, %a1_
; KEEP-NEXT: %op{{[0-9]+}} = mul i32 %sum, 3

; OPERANDS: add i32 %a1, %a0
; OPERANDS-NEXT: mul i32 3,
; OPERANDS: icmp sgt i32 5, %a0

; SPELL: %[[SUM:vl[0-9]+]] = add
; SPELL-NEXT: %"op{{[0-9]+}}([[SUM]], 3)" = mul
; SPELL: %"vl{{[0-9]+}}(a0, 5)" = icmp

; UNKNOWN: unknown option 'fold'; the valid ones are [no-]preserve-order, [no-]rename-all, [no-]fold-all, [no-]reorder-operands

define i1 @f(i32 %a1, i32 %0, ptr %out) {
start:
  %small = icmp sgt i32 5, %a1
  %sum = add i32 %0, %a1
  %1 = mul i32 3, %sum
  store i32 %1, ptr %out
  br label %middle
end:
  ret i1 %small
middle:
  br label %end
}
