; The compiler drops @dead after the plugin has run, since only a body from elsewhere uses it. So sharing with it saves nothing.
; RUN: %clang -Oz -w -c %s -o %t.o && clang -Oz -w -c %s -o %t.plain.o && %no_larger %t.o %t.plain.o && not %shares %t.o
; RUN: env WHITTLE_OPTIONS='whittle-shrink<no-prune>' %clang -Oz -w -c %s -o %t.o && %shares %t.o

target triple = "x86_64-unknown-linux-gnu"

declare void @note(ptr, i64, i64, i64)

define linkonce_odr i32 @dead(ptr %p) minsize optsize noinline nounwind {
  call void @note(ptr %p, i64 10000000001, i64 10000000002, i64 10000000003)
  call void @note(ptr %p, i64 20000000001, i64 20000000002, i64 20000000003)
  call void @note(ptr %p, i64 30000000001, i64 30000000002, i64 30000000003)
  call void @note(ptr %p, i64 40000000001, i64 40000000002, i64 40000000003)
  call void @note(ptr %p, i64 50000000001, i64 50000000002, i64 50000000003)
  call void @note(ptr %p, i64 60000000001, i64 60000000002, i64 60000000003)
  call void @note(ptr %p, i64 70000000001, i64 70000000002, i64 70000000003)
  call void @note(ptr %p, i64 80000000001, i64 80000000002, i64 80000000003)
  ret i32 1
}

define i64 @live(ptr %p) minsize optsize noinline nounwind {
  call void @note(ptr %p, i64 10000000001, i64 10000000002, i64 10000000003)
  call void @note(ptr %p, i64 20000000001, i64 20000000002, i64 20000000003)
  call void @note(ptr %p, i64 30000000001, i64 30000000002, i64 30000000003)
  call void @note(ptr %p, i64 40000000001, i64 40000000002, i64 40000000003)
  call void @note(ptr %p, i64 50000000001, i64 50000000002, i64 50000000003)
  call void @note(ptr %p, i64 60000000001, i64 60000000002, i64 60000000003)
  call void @note(ptr %p, i64 70000000001, i64 70000000002, i64 70000000003)
  call void @note(ptr %p, i64 80000000001, i64 80000000002, i64 80000000003)
  %y = call i64 @elsewhere(ptr %p)
  ret i64 %y
}

define available_externally i64 @elsewhere(ptr %p) noinline {
  %x = call i32 @dead(ptr %p)
  %y = load volatile i64, ptr %p
  ret i64 %y
}
