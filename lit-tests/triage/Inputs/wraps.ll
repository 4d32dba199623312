define i1 @wraps(i8 %x) noinline {
  %y = add i8 %x, 1
  %wrapped = icmp slt i8 %y, %x
  ret i1 %wrapped
}

define i32 @main() {
  %wrapped = call i1 @wraps(i8 127)
  %status = zext i1 %wrapped to i32
  ret i32 %status
}
