; Invokes that share a pad become calls in the helper, and the helper is invoked. That cannot be if the pad needs a
; value from the region.
; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s
; RUN: %runs 'whittle-outline<no-cost>' %s

; CHECK-LABEL: define i32 @a(
; CHECK:         invoke i32 @{{[^ (]*}}.outlined(i32 %x)
; CHECK-NEXT:      unwind label %pad
; CHECK-LABEL: define i32 @needs_value(
; CHECK:       pad:
; CHECK-NEXT:    phi i32 [ 0, %{{.*}} ], [ %{{.*}}, %{{.*}} ]
; CHECK:       define internal i32 @{{[^ (]*}}.outlined(
; CHECK-COUNT-2: call i32 @checked(

@_ZTIi = external constant ptr
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)

define i32 @checked(i32 %v) {
  %big = icmp ugt i32 %v, 50
  br i1 %big, label %throw, label %fine
throw:
  %e = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
fine:
  ret i32 %v
}

define i32 @a(i32 %x) personality ptr @__gxx_personality_v0 {
entry:
  %first = invoke i32 @checked(i32 %x) to label %next unwind label %pad
next:
  %square = mul i32 %first, %first
  %second = invoke i32 @checked(i32 %square) to label %done unwind label %pad
done:
  ret i32 %second
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1000
}

define i32 @b(i32 %x) personality ptr @__gxx_personality_v0 {
entry:
  %first = invoke i32 @checked(i32 %x) to label %next unwind label %pad
next:
  %square = mul i32 %first, %first
  %second = invoke i32 @checked(i32 %square) to label %done unwind label %pad
done:
  ret i32 %second
pad:
  %e = landingpad { ptr, i32 } catch ptr @_ZTIi
  ret i32 %x
}

define i32 @needs_value(i64 %wide) "variant" personality ptr @__gxx_personality_v0 {
entry:
  %x = trunc i64 %wide to i32
  %first = invoke i32 @checked(i32 %x) to label %next unwind label %pad
next:
  %square = mul i32 %first, %first
  %second = invoke i32 @checked(i32 %square) to label %done unwind label %pad
done:
  ret i32 %second
pad:
  %last = phi i32 [ 0, %entry ], [ %square, %next ]
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 %last
}

define i32 @needs_value_too(i64 %wide) "variant" personality ptr @__gxx_personality_v0 {
entry:
  %x = trunc i64 %wide to i32
  %first = invoke i32 @checked(i32 %x) to label %next unwind label %pad
next:
  %square = mul i32 %first, %first
  %second = invoke i32 @checked(i32 %square) to label %done unwind label %pad
done:
  ret i32 %second
pad:
  %last = phi i32 [ 0, %entry ], [ %square, %next ]
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 %last
}

define i32 @main() "nooutline" {
  %fine = call i32 @a(i32 3)
  %thrown = call i32 @a(i32 9)
  %own = call i32 @b(i32 8)
  %last = call i32 @needs_value(i64 10)
  %left = add i32 %fine, %thrown
  %right = add i32 %own, %last
  %sum = add i32 %left, %right
  %wrong = icmp ne i32 %sum, 1117
  %code = zext i1 %wrong to i32
  ret i32 %code
}
