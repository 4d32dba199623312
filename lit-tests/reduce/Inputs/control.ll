; Control flow of every kind.

@type = external constant ptr
@labels = constant [2 x ptr] [ptr blockaddress(@computed, %left), ptr blockaddress(@computed, %right)]

declare i32 @work(i32)
declare void @clean()
declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)

define i32 @loops(i32 %n, i1 %c) {
entry:
  %slot = alloca i32
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ], [ %i, %head ], [ %i, %head ], [ %self, %stray ]
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  switch i32 %i, label %body [
    i32 0, label %head
    i32 1, label %head
    i32 5, label %empty
    i32 6, label %also_empty
    i32 7, label %spin
  ], !prof !0
body:
  %twice = shl i32 %i, 1
  br i1 %c, label %empty, label %latch
empty:
  br label %also_empty
also_empty:
  br label %latch
latch:
  %step = phi i32 [ %twice, %body ], [ 3, %also_empty ]
  %next = add i32 %i, %step
  %more = icmp slt i32 %next, %n
  br i1 %more, label %head, label %exit, !llvm.loop !1
exit:
  %last = phi i32 [ %next, %latch ]
  br i1 false, label %spin, label %done
done:
  br i1 %c, label %end, label %end
end:
  %result = phi i32 [ %last, %done ], [ %last, %done ]
  ret i32 %result
spin:
  br label %spin_back
spin_back:
  br label %spin
stray:
  %self = add i32 %self, %other
  %other = add i32 %self, %twice
  br i1 %c, label %head, label %stray_tail
stray_tail:
  %lone = phi i32 [ %lone, %stray ]
  br label %stray
}

define i32 @computed(ptr %target, i32 %x) {
entry:
  indirectbr ptr %target, [label %left, label %right, label %left]
left:
  br label %right
right:
  %from = phi ptr [ blockaddress(@computed, %left), %entry ], [ @labels, %left ]
  %out = callbr i32 asm "", "=r,r,!i"(i32 %x) to label %fall [label %jump]
fall:
  br label %jump
jump:
  %y = phi i32 [ %out, %fall ], [ 2, %right ]
  store ptr %from, ptr %target
  ret i32 %y
}

define i32 @itanium(i32 %x) personality ptr @__gxx_personality_v0 {
entry:
  %a = invoke i32 @work(i32 %x) to label %next unwind label %pad, !prof !2
next:
  %b = invoke i32 @itanium(i32 %a) ["deopt"(i32 %a)] to label %forward unwind label %pad
forward:
  br label %join
pad:
  %state = phi i32 [ 1, %entry ], [ %a, %next ]
  %caught = landingpad { ptr, i32 } cleanup catch ptr @type filter [1 x ptr] [ptr @type]
  %selector = extractvalue { ptr, i32 } %caught, 1
  %wanted = call i32 @llvm.eh.typeid.for.p0(ptr @type)
  %matches = icmp eq i32 %selector, %wanted
  br i1 %matches, label %handle, label %rethrow
handle:
  %c = invoke i32 @work(i32 %state) to label %join unwind label %fatal
join:
  %result = phi i32 [ %b, %forward ], [ %c, %handle ]
  ret i32 %result
rethrow:
  resume { ptr, i32 } %caught
fatal:
  %ignored = landingpad { ptr, i32 } catch ptr null
  unreachable
}

define i32 @funclets(i32 %x, i1 %c) personality ptr @__CxxFrameHandler3 {
entry:
  %object = alloca i32
  %a = invoke i32 @work(i32 %x) to label %next unwind label %cleanup
next:
  invoke void @clean() to label %done unwind label %dispatch
cleanup:
  %in_cleanup = cleanuppad within none []
  br i1 %c, label %cleaning, label %cleaned
cleaning:
  invoke void @clean() ["funclet"(token %in_cleanup)] to label %cleaned unwind label %dispatch
cleaned:
  cleanupret from %in_cleanup unwind label %dispatch
dispatch:
  %state = phi i32 [ %a, %next ], [ 1, %cleaning ], [ 2, %cleaned ]
  %choice = catchswitch within none [label %typed, label %any] unwind to caller
typed:
  %in_typed = catchpad within %choice [ptr @type, i32 0, ptr %object]
  %b = invoke i32 @work(i32 %state) ["funclet"(token %in_typed)] to label %handled unwind label %nested
nested:
  %in_nested = cleanuppad within %in_typed []
  cleanupret from %in_nested unwind to caller
handled:
  catchret from %in_typed to label %after
any:
  %in_any = catchpad within %choice [ptr null, i32 64, ptr null]
  catchret from %in_any to label %done
after:
  br label %done
done:
  %result = phi i32 [ %a, %next ], [ %b, %after ], [ 0, %any ]
  ret i32 %result
}

define ptr @coroutine(i32 %x) presplitcoroutine {
entry:
  %promise = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr %promise, ptr @coroutine, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr null)
  %saved = call token @llvm.coro.save(ptr %handle)
  br label %wait
wait:
  %how = call i8 @llvm.coro.suspend(token %saved, i1 false)
  switch i8 %how, label %leave [ i8 0, label %resumed ]
resumed:
  %y = call i32 @work(i32 %x)
  %memory = call ptr @llvm.coro.free(token %id, ptr %handle)
  br label %leave
leave:
  ret ptr %handle
}

!0 = !{!"branch_weights", i32 1, i32 2, i32 3, i32 4, i32 5, i32 6}
!1 = distinct !{!1}
!2 = !{!"branch_weights", i32 9, i32 1}
