; llvm.eh.typeid.for numbers types per function, so it must stay beside its landingpad.
; The handler in @b must recognise the thrown int.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost;sections=joined>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost;sections=joined>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-LABEL: define void @b(
; OUTLINE: landingpad
; OUTLINE: call i32 @llvm.eh.typeid.for
; OUTLINE: define internal {{.*}} @{{[^ (]*}}.outlined
; OUTLINE-NOT: call i32 @llvm.eh.typeid.for
; MERGE: mul i32 {{.*}}, 31
; MERGE-NOT: mul i32 {{.*}}, 31

@sink = global i32 1
@out = global i1 false
@_ZTIi = external constant ptr
@_ZTIc = external constant ptr
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)

define void @raise_if(i1 %go) noinline {
  br i1 %go, label %yes, label %no
yes:
  %e = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
no:
  ret void
}

define void @a() noinline personality ptr @__gxx_personality_v0 {
  invoke void @raise_if(i1 true) to label %done unwind label %pad
done:
  ret void
pad:
  %lp = landingpad { ptr, i32 } catch ptr @_ZTIi
  %e = extractvalue { ptr, i32 } %lp, 0
  %sel = extractvalue { ptr, i32 } %lp, 1
  %o = call ptr @__cxa_begin_catch(ptr %e)
  call void @__cxa_end_catch()
  %m0 = load volatile i32, ptr @sink
  %m1 = mul i32 %m0, 31
  %m2 = xor i32 %m1, 1297
  %m3 = add i32 %m2, 4099
  %m4 = mul i32 %m3, 73
  %m5 = xor i32 %m4, 8191
  %m6 = add i32 %m5, 523
  %m7 = mul i32 %m6, 151
  %m8 = xor i32 %m7, 2053
  %m9 = add i32 %m8, 911
  %m10 = mul i32 %m9, 37
  %m11 = xor i32 %m10, 6007
  %m12 = add i32 %m11, 257
  store volatile i32 %m12, ptr @sink
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %hit = icmp eq i32 %sel, %id
  store i1 %hit, ptr @out
  ret void
}

define void @b() noinline personality ptr @__gxx_personality_v0 {
  invoke void @raise_if(i1 true) to label %done unwind label %pad
done:
  ret void
pad:
  %lp = landingpad { ptr, i32 } catch ptr @_ZTIi catch ptr @_ZTIc
  %e = extractvalue { ptr, i32 } %lp, 0
  %sel = extractvalue { ptr, i32 } %lp, 1
  %o = call ptr @__cxa_begin_catch(ptr %e)
  call void @__cxa_end_catch()
  %m0 = load volatile i32, ptr @sink
  %m1 = mul i32 %m0, 31
  %m2 = xor i32 %m1, 1297
  %m3 = add i32 %m2, 4099
  %m4 = mul i32 %m3, 73
  %m5 = xor i32 %m4, 8191
  %m6 = add i32 %m5, 523
  %m7 = mul i32 %m6, 151
  %m8 = xor i32 %m7, 2053
  %m9 = add i32 %m8, 911
  %m10 = mul i32 %m9, 37
  %m11 = xor i32 %m10, 6007
  %m12 = add i32 %m11, 257
  store volatile i32 %m12, ptr @sink
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %hit = icmp eq i32 %sel, %id
  store i1 %hit, ptr @out
  ret void
}

define void @c() noinline personality ptr @__gxx_personality_v0 {
  invoke void @raise_if(i1 true) to label %done unwind label %pad
done:
  ret void
pad:
  %lp = landingpad { ptr, i32 } catch ptr @_ZTIc catch ptr @_ZTIi
  %e = extractvalue { ptr, i32 } %lp, 0
  %sel = extractvalue { ptr, i32 } %lp, 1
  %o = call ptr @__cxa_begin_catch(ptr %e)
  call void @__cxa_end_catch()
  %m0 = load volatile i32, ptr @sink
  %m1 = mul i32 %m0, 31
  %m2 = xor i32 %m1, 1297
  %m3 = add i32 %m2, 4099
  %m4 = mul i32 %m3, 73
  %m5 = xor i32 %m4, 8191
  %m6 = add i32 %m5, 523
  %m7 = mul i32 %m6, 151
  %m8 = xor i32 %m7, 2053
  %m9 = add i32 %m8, 911
  %m10 = mul i32 %m9, 37
  %m11 = xor i32 %m10, 6007
  %m12 = add i32 %m11, 257
  store volatile i32 %m12, ptr @sink
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %hit = icmp eq i32 %sel, %id
  store i1 %hit, ptr @out
  ret void
}

define i32 @main() {
  call void @b()
  %ok = load i1, ptr @out
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}
