; Elements, the inputs of bundles, and inlining. Long options take one dash too.
; RUN: whittle reduce %s -q -test=grep -test-arg -q -test-arg '^@table = .*i16 5' -o - | FileCheck %s --check-prefix=ELEMENT
; RUN: whittle reduce %s -q -test=grep -test-arg='"state"(.*i8 2' -o - | FileCheck %s --check-prefix=BUNDLE
; RUN: %opt -passes='whittle-delta<operand-bundle-values>' -S %s | FileCheck %s --check-prefix=FIXED
; RUN: %opt -passes='whittle-delta<inline-call-sites>' -S %s | FileCheck %s --check-prefix=INLINE

; ELEMENT: @table = global { [1 x [1 x i16]] } { [1 x [1 x i16]] {{\[}}[1 x i16] [i16 5]] }
@table = global { i8, [2 x [3 x i16]], ptr } { i8 9, [2 x [3 x i16]] [[3 x i16] [i16 1, i16 2, i16 3], [3 x i16] [i16 4, i16 5, i16 6]], ptr @table }

declare void @outside()

; BUNDLE: [ "state"(i8 2) ]
; FIXED:  [ "state"(), "kcfi"(i32 4) ]
define void @bundled(ptr %f) {
  call void %f() [ "state"(i8 1, i8 2, i8 3), "kcfi"(i32 4) ]
  ret void
}

; INLINE-NOT: @square
define i32 @square(i32 %x) {
  %r = mul i32 %x, %x
  ret i32 %r
}

; INLINE:      define i32 @recursive
; INLINE-NEXT: mul i32 %x, %x
; INLINE-NEXT: call i32 @recursive
define i32 @recursive(i32 %x) {
  %s = call i32 @square(i32 %x)
  %r = call i32 @recursive(i32 %s)
  ret i32 %r
}
