; Globals that refer to each other in every way.

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm "# text"

%node = type { ptr, i32 }
$group = comdat any
$"odd name" = comdat largest

@group = linkonce_odr hidden unnamed_addr global %node { ptr @group, i32 1 }, comdat, align 16
@"odd name" = weak dso_local global i32 2, section "data", partition "part", comdat
@0 = private constant [3 x i8] c"ab\00"
@tentative = common global i32 0
@imported = external dllimport global i32
@maybe = extern_weak hidden global i32
@local = internal thread_local(initialexec) global i32 3
@tied = global i32 0, !associated !0
@inline = available_externally global i32 4
@table = constant [4 x ptr] [ptr @0, ptr no_cfi @first, ptr dso_local_equivalent @second, ptr @inner]
@relative = constant i64 sub (i64 ptrtoint (ptr @first to i64), i64 ptrtoint (ptr @relative to i64))
@llvm.used = appending global [3 x ptr] [ptr @tentative, ptr @outer, ptr @starter], section "llvm.metadata"
@llvm.compiler.used = appending global [1 x ptr] [ptr @inner], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @starter, ptr @group }]

@inner = internal alias i32, getelementptr (%node, ptr @group, i32 0, i32 1)
@outer = weak alias i32, ptr @inner
@other_name = alias i32 (i32), ptr @first
@local_name = thread_local(initialexec) alias i32, ptr @local
@inline_name = available_externally alias i32, ptr @inline
@resolver_name = alias ptr (), ptr @resolver
@chosen = ifunc i32 (i32), ptr @resolver_name

define ptr @resolver() {
  %choice = select i1 true, ptr @first, ptr @second
  store ptr %choice, ptr @group
  ret ptr %choice
}

define protected i32 @first(i32 %x) unnamed_addr jumptable section "code" align 32 prefix i32 1 prologue i8 144 !type !1 !type !2 {
  %address = call ptr @llvm.threadlocal.address.p0(ptr @local_name)
  %y = load i32, ptr %address
  %z = call i32 @chosen(i32 %y)
  ret i32 %z
}

define linkonce_odr coldcc i32 @second(i32 %x) comdat($group) gc "shadow-stack" personality ptr @first {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr @0)
  %y = call i32 @other_name(i32 %x)
  ret i32 %y
}

define internal void @starter() {
  store ptr @maybe, ptr @imported
  call coldcc i32 @second(i32 1)
  ret void
}

!llvm.module.flags = !{!3, !4}
!llvm.ident = !{!7, !7}
!empty = !{}

!0 = !{ptr @"odd name"}
!1 = !{i64 0, !"a"}
!2 = !{i64 0, !"b"}
!3 = !{i32 1, !"wchar_size", i32 4}
!4 = !{i32 5, !"CG Profile", !5}
!5 = !{!6}
!6 = !{ptr @starter, ptr @second, i64 10}
!7 = !{!"compiler"}
