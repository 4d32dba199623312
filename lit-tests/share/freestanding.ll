; A constant that keeps an operation in line stays in freestanding code, which may be the very function to be called.
; RUN: %opt -passes='whittle-shrink<no-cost>' -S %s | FileCheck %s --implicit-check-not='{{(udiv|memcpy).*, i64 %}}'
; RUN: sed 's/"no-builtins"/nounwind/' %s | %opt -passes='whittle-shrink<no-cost>' -S | FileCheck %s --check-prefix=HOSTED

; CHECK-DAG: @llvm.memcpy{{.*}}, i64 16,
; CHECK-DAG: @llvm.memcpy{{.*}}, i64 32,
; CHECK-DAG: udiv i64 %{{.*}}, 10
; CHECK-DAG: udiv i64 %{{.*}}, 100
; HOSTED: @llvm.memcpy{{.*}}, i64 %

define i64 @small(ptr %to, ptr %from, i64 %n) #0 {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  %v = load volatile i64, ptr %to
  %s = add i64 %v, %n
  %q = udiv i64 %s, 10
  ret i64 %q
}

define i64 @large(ptr %to, ptr %from, i64 %n) #0 {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
  %v = load volatile i64, ptr %to
  %s = add i64 %v, %n
  %q = udiv i64 %s, 100
  ret i64 %q
}

attributes #0 = { "no-builtins" }
