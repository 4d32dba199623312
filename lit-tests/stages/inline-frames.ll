; Inlining would save a function, but each level of the recursion would then hold its buffer.
; RUN: %opt -passes=whittle-inline -pass-remarks-missed=whittle-inline %s -o %t.bc 2>&1 | FileCheck %s
; CHECK: walk stays as it was: its stack would grow
; RUN: clang -O1 -Xclang -disable-llvm-passes %t.bc -o %t && %t
target triple = "x86_64-unknown-linux-gnu"

define void @fill(ptr %buffer) noinline #0 {
  store i32 0, ptr %buffer
  ret void
}

define internal i32 @leaf() #0 {
  %buffer = alloca [4096 x i8]
  call void @fill(ptr %buffer)
  %first = load i32, ptr %buffer
  ret i32 %first
}

define i32 @walk(i32 %depth) #0 {
  %is_leaf = icmp eq i32 %depth, 0
  br i1 %is_leaf, label %bottom, label %deeper
bottom:
  %own = call i32 @leaf()
  %doubled = shl i32 %own, 1
  ret i32 %doubled
deeper:
  %less = sub i32 %depth, 1
  %inner = call i32 @walk(i32 %less)
  %tripled = mul i32 %inner, 3
  ret i32 %tripled
}

define i32 @main() #0 {
  %status = call i32 @walk(i32 50000)
  ret i32 %status
}

attributes #0 = { minsize optsize nounwind uwtable }
