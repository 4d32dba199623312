; The test keeps one use of the alloca; the others become parameters.
; RUN: whittle reduce %s -o %t.ll --abort-on-invalid-reduction --delta-passes=operands-to-args \
; RUN:   --test FileCheck --test-arg %s --test-arg --check-prefix=KEEP --test-arg --input-file
; RUN: FileCheck %s --check-prefixes=KEEP,RESULT --input-file %t.ll

; A landingpad clause must stay a constant, though the verifier does not say so.
; RUN: whittle reduce %s -o %t.all.ll --delta-passes=operands-to-args --test true
; RUN: opt -S %t.all.ll | FileCheck %s --check-prefix=CLAUSE
; CLAUSE: catch ptr @type

@type = external constant ptr
declare void @g()

; RESULT: define void @f(ptr %slot, { ptr, i32 } %caught)
; KEEP:   [[SLOT:%slot[0-9]*]] = alloca
; RESULT: store i32 1, ptr %slot,
; KEEP:   store i32 2, ptr [[SLOT]],
; RESULT: store i32 3, ptr %slot,
define void @f() personality ptr @g {
  %slot = alloca i32
  store i32 1, ptr %slot
  store i32 2, ptr %slot
  store i32 3, ptr %slot
  invoke void @g() to label %done unwind label %pad
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } catch ptr @type
  resume { ptr, i32 } %caught
}
