; RUN: %opt -passes='whittle-delta<operands-zero>' -S %s | FileCheck %s --check-prefixes=CHECK,ZERO
; RUN: %opt -passes='whittle-delta<operands-one>' -S %s | FileCheck %s --check-prefixes=CHECK,ONE
; RUN: %opt -passes='whittle-delta<operands-nan>' -S %s | FileCheck %s --check-prefixes=CHECK,NAN
; RUN: %opt -passes='whittle-delta<operands-poison>' -S %s | FileCheck %s --check-prefixes=CHECK,POISON

declare void @use(...)

; CHECK-LABEL: @scalars(
; ZERO:   @use(i32 0, i1 false, float 0.000000e+00, ptr null, { i8 } zeroinitializer)
; ONE:    @use(i32 1, i1 true, float 1.000000e+00, ptr %p, { i8 } { i8 3 })
; NAN:    @use(i32 %i, i1 undef, float {{0x7FF8000000000000|\+qnan}}, ptr %p, { i8 } { i8 3 })
; POISON: @use(i32 poison, i1 poison, float poison, ptr poison, { i8 } poison)
define void @scalars(i32 %i, ptr %p) {
  call void (...) @use(i32 %i, i1 undef, float -0.0, ptr %p, { i8 } { i8 3 })
  ret void
}

; CHECK-LABEL: @vectors(
; ZERO: @use(<2 x i8> zeroinitializer, <2 x half> zeroinitializer, <vscale x 1 x i8> zeroinitializer)
; ONE:  @use(<2 x i8> {{splat \(i8 1\)|<i8 1, i8 1>}}, <2 x half> {{[^%]*(0xH3C00|1.000000e\+00).}}, <vscale x 1 x i8> {{splat|shufflevector}}
; NAN:  @use(<2 x i8> %i, <2 x half> {{[^%]*(0xH7E00|qnan).}}, <vscale x 1 x i8> %s)
define void @vectors(<2 x i8> %i, <2 x half> %h, <vscale x 1 x i8> %s) {
  call void (...) @use(<2 x i8> %i, <2 x half> %h, <vscale x 1 x i8> %s)
  ret void
}

; No constant replaces a simpler one.
; CHECK-LABEL: @ranks(
; ZERO:   @use(float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00)
; ONE:    @use(float 0.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00)
; NAN:    @use(float 0.000000e+00, float 1.000000e+00, float {{0xFFF8000000000000|-qnan}}, float {{0x7FF8000000000000|\+qnan}})
; POISON: @use(float 0.000000e+00, float 1.000000e+00, float {{0xFFF8000000000000|-qnan}}, float poison)
define void @ranks() {
  call void (...) @use(float 0.0, float 1.0, float 0xFFF8000000000000, float poison)
  ret void
}

; CHECK-LABEL: @target_types(
; ZERO:   @use(target("spirv.Event") zeroinitializer, target("a.b") %none)
; ONE:    @use(target("spirv.Event") %zero, target("a.b") %none)
; POISON: @use(target("spirv.Event") poison, target("a.b") poison)
define void @target_types(target("spirv.Event") %zero, target("a.b") %none) {
  call void (...) @use(target("spirv.Event") %zero, target("a.b") %none)
  ret void
}

; CHECK-LABEL: @constrained(
; ZERO:       alloca i8, i32 %n
; ONE:        %slot = alloca i8, align
; ZERO:       getelementptr { i8, [4 x i8] }, ptr null, i32 0, i32 1, i32 0
; ZERO:       @llvm.ctlz.i32(i32 0, i1 true)
; CHECK:      call void %callee()
; ZERO:       switch i32 0,
; CHECK:        i32 5, label %join
; CHECK-NEXT:   i32 6, label %join
; ZERO:       phi i32 [ 0, %entry ], [ 0, %entry ], [ 0, %entry ]
; ONE:        phi i32 [ 1, %entry ], [ 1, %entry ], [ 1, %entry ]
define void @constrained(i32 %n, ptr %callee) {
entry:
  %slot = alloca i8, i32 %n
  %field = getelementptr { i8, [4 x i8] }, ptr %slot, i32 %n, i32 1, i32 %n
  %count = call i32 @llvm.ctlz.i32(i32 %n, i1 true)
  call void %callee()
  switch i32 %n, label %join [ i32 5, label %join  i32 6, label %join ]
join:
  %same = phi i32 [ %n, %entry ], [ %n, %entry ], [ %n, %entry ]
  ret void
}
