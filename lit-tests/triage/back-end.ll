; The back end trusts `!invariant.load`, which does not hold here. The interpreter does not check it, and says so.
; REQUIRES: host-x86_64
; RUN: whittle reduce %s --miscompile-codegen -o %t.ll 2>&1 | FileCheck %s --check-prefix=LOG
; RUN: FileCheck %s < %t.ll --implicit-check-not=mul
; RUN: check-interpret run %t.ll > %t.right; echo $? >> %t.right; lli %t.ll > %t.wrong; echo $? >> %t.wrong
; RUN: not diff %t.right %t.wrong
; RUN: not whittle reduce %s --miscompile sroa -o %t.ll 2>&1 | FileCheck %s --check-prefix=HINT
; RUN: not whittle reduce %S/Inputs/wraps.ll --miscompile-codegen -o %t.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; LOG:   Isolated a call of @outer
; LOG:   Check that these hold, since the interpreter does not: !invariant.load
; CHECK: !invariant.load
; HINT:  its machine code is wrong, so try `whittle reduce --miscompile-codegen`
; RIGHT: its machine code does what it should

@cell = global i32 0

define i32 @outer(i32 %x, ptr %p, ptr %q) {
  %old = load i32, ptr %q, !invariant.load !{}
  store i32 %x, ptr %p
  %new = load i32, ptr %q, !invariant.load !{}
  %wide = sub i32 %new, %old
  %tripled = mul i32 %wide, 3
  ret i32 %tripled
}

define i32 @main() {
  %r = call i32 @outer(i32 200, ptr @cell, ptr @cell)
  %wrong = icmp ne i32 %r, 600
  %status = zext i1 %wrong to i32
  ret i32 %status
}
