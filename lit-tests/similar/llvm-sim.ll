; --llvm-sim numbers instructions from 1 through the module, as LLVM's tool does.
; RUN: whittle similar --llvm-sim %s | tr -d ' \n' | FileCheck %s --match-full-lines
; CHECK: {"1":[{"start":2,"end":4},{"start":5,"end":7}]}

define i32 @a(i32 %x) {
  %own = sdiv i32 %x, 3
  %shifted = shl i32 %own, 2
  %mixed = xor i32 %shifted, 9
  ret i32 %mixed
}

define i32 @b(i32 %x) {
  %shifted = shl i32 %x, 4
  %mixed = xor i32 %shifted, 1
  ret i32 %mixed
}
