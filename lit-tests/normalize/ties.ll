; Nodes that only their users, their details, or nothing at all can tell apart still get one text.
; RUN: check-normalize verify --seeds 60 %s | FileCheck %s
; CHECK: verified 60 scrambles

declare void @use(ptr, i32)
declare i32 @__CxxFrameHandler3(...)
@g.1 = internal global i32 0
@g.2 = internal global i32 0

define i32 @duplicates(i32 %x) {
  %s1 = alloca i32
  %s2 = alloca i32
  %spare1 = alloca i32, align 4
  %spare2 = alloca i32, align 16
  %p = mul i32 %x, 3
  %q = mul i32 %x, 3
  %u = add i32 %p, %q
  %v = xor i32 %q, %p
  call void @use(ptr %s2, i32 %u)
  call void @use(ptr %s1, i32 %v)
  %same = icmp ugt i32 %x, %x
  %both = icmp sgt i32 1, 2
  ret i32 %v
}

define i32 @details(i32 %x, ptr %p) {
  %a = add nsw i32 %x, 1
  %b = add nuw i32 %x, 1
  %c = load i32, ptr %p, !range !{i32 0, i32 5}
  %d = load i32, ptr %p, !range !{i32 0, i32 6}
  %e = load i32, ptr @g.1
  %f = load i32, ptr @g.2
  %g = call noundef i32 @llvm.umax.i32(i32 %a, i32 %b)
  %h = call i32 @llvm.umax.i32(i32 %b, i32 %a)
  %cd = and i32 %c, %d
  %ef = and i32 %e, %f
  %all = and i32 %cd, %ef
  ret i32 %all
}

define i32 @mirrored_loops(i1 %go) {
top:
  br label %loop
loop:
  %i = phi i32 [ 0, %top ], [ %i1, %loop ]
  %j = phi i32 [ 0, %top ], [ %j1, %loop ]
  %k = phi i32 [ 0, %top ], [ %k1, %loop ]
  %l = phi i32 [ 0, %top ], [ %l1, %loop ]
  %i1 = add i32 %i, 1
  %j1 = add i32 %j, 1
  %k1 = add i32 %k, 1
  %l1 = add i32 %l, 1
  br i1 %go, label %loop, label %end
end:
  %sum = add i32 %i, %j
  ret i32 %sum
}

define i32 @dead_blocks(i32 %x) {
top:
  %one = add i32 %x, 1
  %two = add i32 %x, 2
  br label %end
first:
  ret i32 %one
second:
  ret i32 %two
left:
  br label %end
right:
  br label %end
end:
  %p = phi i32 [ 8, %top ], [ 0, %left ], [ 1, %right ]
  %q = phi i32 [ 9, %top ], [ 1, %left ], [ 0, %right ]
  %r = sub i32 %p, %q
  ret i32 %r
}

define void @funclets(ptr %p, i32 %x) personality ptr @__CxxFrameHandler3 {
top:
  invoke void @use(ptr %p, i32 0) to label %end unwind label %dispatch
dispatch:
  %n = phi i32 [ %x, %top ]
  %switch = catchswitch within none [ label %catch ] unwind label %cleanup
catch:
  %pad = catchpad within %switch [ ptr null, i32 64, ptr null ]
  %m = add i32 %n, 1
  call void @use(ptr %p, i32 %m) [ "funclet"(token %pad) ]
  catchret from %pad to label %end
cleanup:
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller
end:
  callbr void asm "", "!i"() to label %out [ label %end ]
out:
  ret void
}
