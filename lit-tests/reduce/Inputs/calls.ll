; Calls whose operands, attributes or types LLVM constrains.

%pair = type { i32, [2 x i16] }

@counter = thread_local global i32 0
@data = global %pair { i32 1, [2 x i16] [i16 2, i16 3] }

declare void @sink(...)
declare ptr @allocate(i64 signext, i64) allocsize(0, 1)
declare ptr @identity(ptr returned)
declare swiftcc void @may_fail(ptr swifterror)
declare void @takes_block(ptr inalloca(i32))
declare void @takes_prepared(ptr preallocated(i32))
declare i32 @pure(i32) speculatable
declare void @together() convergent
declare ptr @objc_retainAutoreleasedReturnValue(ptr)

define i32 @intrinsics(ptr %p, i32 %x, <4 x float> %v) {
  %slot = alloca %pair
  call void @llvm.lifetime.start.p0(i64 8, ptr %slot)
  %field = getelementptr inbounds %pair, ptr %slot, i32 0, i32 1, i32 %x
  call void @llvm.memcpy.p0.p0.i64(ptr align 2 %field, ptr @data, i64 4, i1 true)
  %local = call ptr @llvm.threadlocal.address.p0(ptr @counter)
  %old = atomicrmw volatile add ptr %local, i32 %x syncscope("singlethread") seq_cst
  %swap = cmpxchg ptr %p, i32 %old, i32 7 acquire monotonic
  %seen = extractvalue { i32, i1 } %swap, 0
  store atomic i32 %seen, ptr %p syncscope("singlethread") release, align 4
  fence syncscope("singlethread") acquire
  %zeros = call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %seen, i1 true)
  call void @llvm.assume(i1 true) ["align"(ptr %p, i64 8), "nonnull"(ptr %field)]
  %root = tail call fast <4 x float> @llvm.sqrt.v4f32(<4 x float> %v), !fpmath !0
  %strict = call double @llvm.experimental.constrained.fadd.f64(double 2.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void (...) @sink(<4 x float> %root, double %strict, ptr byval(i32) align 4 %p, i64 ptrtoint (ptr @data to i64))
  call void asm "", "*m,i"(ptr elementtype(i32) %p, i32 5)
  call void @llvm.lifetime.end.p0(i64 8, ptr %slot)
  ret i32 %zeros
}

define ptr @attributes(ptr %callback, i64 %size) noinline optnone "target-features"="+a,-b" "sign-return-address"="all" "sign-return-address-key"="a_key" {
  %memory = call noalias ptr @allocate(i64 signext %size, i64 3) allocsize(0), !nonnull_hint !1
  %same = call nonnull ptr @identity(ptr returned %memory) ["deopt"(i64 %size), "other"(ptr %memory)]
  %n = call i32 @pure(i32 3) speculatable
  call void %callback(i32 %n, ptr %same) ["kcfi"(i32 9)]
  call void %callback() ["ptrauth"(i32 1, i64 %size)]
  %kept = call ptr @identity(ptr %same) ["clang.arc.attachedcall"(ptr @objc_retainAutoreleasedReturnValue)]
  call void @attributes(i8 1)
  ret ptr %kept
}

define swiftcc void @swift(ptr swifterror %outer) {
  %error = alloca swifterror ptr
  store ptr null, ptr %error
  call swiftcc void @may_fail(ptr swifterror %error)
  %thrown = load ptr, ptr %error
  store ptr %thrown, ptr %outer
  call swiftcc void @swift(ptr swifterror %outer)
  ret void
}

define void @frames(i32 %x, ptr inalloca(i32) %last) {
  %block = alloca inalloca i32
  call void @takes_block(ptr inalloca(i32) %block)
  %setup = call token @llvm.call.preallocated.setup(i32 1)
  %argument = call ptr @llvm.call.preallocated.arg(token %setup, i32 0) preallocated(i32)
  call void @takes_prepared(ptr preallocated(i32) %argument) ["preallocated"(token %setup)]
  ret void
}

define internal fastcc i32 @tail_target(i32 inreg %x, ptr %p) {
  %y = load i32, ptr %p, !range !2
  %z = add nuw nsw i32 %x, %y
  ret i32 %z
}

define fastcc i32 @tail_caller(i32 inreg %x, ptr %p) {
  %y = udiv exact i32 %x, 3
  %r = musttail call fastcc i32 @tail_target(i32 inreg %y, ptr %p)
  ret i32 %r
}

define void @thunk(ptr %target, ...) "thunk" {
  musttail call void (ptr, ...) %target(ptr %target, ...)
  ret void
}

define i32 @variadic(i32 %x, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %next = va_arg ptr %list, i32
  %again = call i32 (i32, ...) @variadic(i32 %next, i8 zeroext 1, ptr @variadic)
  ret i32 %again
}

define i32 @deoptimizes(i32 %x, i1 %c) gc "statepoint-example" {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) ["deopt"(i32 %x)]
  %r = call i32 (...) @llvm.experimental.deoptimize.i32(i32 %x) ["deopt"()]
  ret i32 %r
}

define ptr addrspace(1) @collected(ptr addrspace(1) %object) gc "statepoint-example" {
  %point = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i32 (i32)) @pure, i32 1, i32 0, i32 4, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %object)]
  %result = call i32 @llvm.experimental.gc.result.i32(token %point)
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %point, i32 0, i32 0)
  store i32 %result, ptr addrspace(1) %moved
  ret ptr addrspace(1) %moved
}

define void @escapes(i1 %c) {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  br i1 %c, label %more, label %done
more:
  store i32 1, ptr %slot
  br label %done
done:
  ret void
}

define ptr @recovers(ptr %frame) {
  %slot = call ptr @llvm.localrecover(ptr @escapes, ptr %frame, i32 0)
  ret ptr %slot
}

define void @converges(i1 %c) convergent {
entry:
  %all = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %these = call token @llvm.experimental.convergence.loop() ["convergencectrl"(token %all)]
  call void @together() ["convergencectrl"(token %these)]
  br i1 %c, label %loop, label %done
done:
  call void @together() ["convergencectrl"(token %all)]
  ret void
}

define void @returns_in_memory(ptr sret(i32) %out, i32 %x) {
  %y = mul i32 %x, %x
  store i32 %y, ptr %out
  ret void
}

define amdgpu_kernel void @kernel(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p
  store i32 %x, ptr addrspace(1) %p
  ret void
}

define x86_intrcc void @interrupt(ptr byval(i32) %frame, i32 %code) {
  store i32 %code, ptr @data
  ret void
}

define void @bare(i32 %unused) naked {
  %x = load i32, ptr @data
  store i32 %x, ptr @data
  unreachable
}

define target("a.b") @odd_types(target("a.b") %opaque, target("spirv.Event") %event, <vscale x 2 x i64> %v, ptr %p, i200 %wide, x86_fp80 %long) {
  %tile = call x86_amx @llvm.x86.tilezero.internal(i16 1, i16 2)
  call void @llvm.x86.tilestored64.internal(i16 1, i16 2, ptr %p, i64 3, x86_amx %tile)
  %twice = add <vscale x 2 x i64> %v, %v
  %lanes = getelementptr %pair, ptr %p, <2 x i32> <i32 3, i32 4>, <2 x i32> <i32 1, i32 1>
  %same = select i1 true, target("a.b") %opaque, target("a.b") %opaque
  %wrapped = insertvalue { target("a.b") } poison, target("a.b") %same, 0
  call void (...) @sink({ target("a.b") } %wrapped, target("spirv.Event") %event, <vscale x 2 x i64> %twice, <2 x ptr> %lanes, i200 %wide, x86_fp80 %long)
  ret target("a.b") %same
}

!0 = !{float 2.5}
!1 = !{}
!2 = !{i32 0, i32 9}
