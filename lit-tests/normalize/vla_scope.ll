; The outer variable-length buffer is made before the stack mark and must outlive the restore.
; If it sinks below the mark, the second buffer reuses its bytes. main must return 0.
; RUN: %opt -passes=whittle-normalize -S < %s > %t.ll
; RUN: lli %t.ll
; RUN: opt -O2 %t.ll | lli
; RUN: %opt -passes=whittle-normalize -S < %t.ll | diff %t.ll -
; RUN: check-normalize verify %s
; RUN: FileCheck %s < %t.ll
; CHECK: alloca
; CHECK-NEXT: @llvm.stacksave
; CHECK: call void @llvm.stackrestore
; CHECK-NEXT: alloca

define i64 @scopes(i64 %len) {
entry:
  br label %work
work:
  %outer = alloca i8, i64 %len, align 16
  %mark = call ptr @llvm.stacksave.p0()
  call void @llvm.memset.p0.i64(ptr %outer, i8 1, i64 %len, i1 false)
  call void @llvm.stackrestore.p0(ptr %mark)
  %later = alloca i8, i64 %len, align 16
  call void @llvm.memset.p0.i64(ptr %later, i8 2, i64 %len, i1 true)
  %byte = load volatile i8, ptr %outer
  %r = zext i8 %byte to i64
  ret i64 %r
}

define i32 @main() {
  %r0 = call i64 @scopes(i64 64)
  %bad0 = icmp ne i64 %r0, 1
  %any0 = or i1 false, %bad0
  %rc = zext i1 %any0 to i32
  ret i32 %rc
}
