; A module in which a test can look for the one `udiv`.

target triple = "x86_64-unknown-linux-gnu"

@limit = internal global i32 9

declare void @log(i32 noundef)

define internal i32 @clamp(i32 %x) nounwind {
  %limit = load i32, ptr @limit
  %above = icmp sgt i32 %x, %limit
  %clamped = select i1 %above, i32 %limit, i32 %x
  ret i32 %clamped
}

define i32 @average(ptr %values, i32 %count) {
entry:
  br label %loop
loop:
  %at = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %address = getelementptr inbounds i32, ptr %values, i32 %at
  %value = load i32, ptr %address
  %clamped = call i32 @clamp(i32 %value)
  %more = add nsw i32 %sum, %clamped
  %next = add nuw i32 %at, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  %mean = udiv i32 %more, %count
  call void @log(i32 %mean)
  ret i32 %mean
}
