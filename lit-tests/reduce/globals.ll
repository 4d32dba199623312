; DEFINE: %{check} = FileCheck %s --check-prefix
; RUN: %opt -passes='whittle-delta<functions>' -S %s | %{check} FUNCTIONS
; RUN: %opt -passes='whittle-delta<function-bodies>' -S %s | %{check} BODIES --implicit-check-not=@nickname
; RUN: %opt -passes='whittle-delta<aliases>' -S %s | %{check} ALIASES --implicit-check-not=@nickname
; RUN: %opt -passes='whittle-delta<ifuncs>' -S %s | %{check} IFUNCS --implicit-check-not=@chosen
; RUN: %opt -passes='whittle-delta<special-globals>' -S %s | %{check} SPECIAL --implicit-check-not=@llvm.used
; RUN: %opt -passes='whittle-delta<global-variables>' -S %s | %{check} VARIABLES --implicit-check-not=@listed
; RUN: %opt -passes='whittle-delta<unused-globals>' -S %s | %{check} UNUSED --implicit-check-not=@idle
; RUN: %opt -passes='whittle-delta<global-initializers>' -S %s | %{check} INITIALIZERS
; RUN: %opt -passes='whittle-delta<global-values>' -S %s | %{check} VALUES
; RUN: %opt -passes='whittle-delta<global-objects>' -S %s | %{check} OBJECTS
; RUN: %opt -passes='whittle-delta<function-data>' -S %s | %{check} DATA
; RUN: %opt -passes='whittle-delta<module-data>' -S %s | %{check} MODULE --implicit-check-not=source_ --implicit-check-not=asm
; RUN: %opt -passes='whittle-delta<target>' -S %s | %{check} TARGET --implicit-check-not=target
; RUN: %opt -passes='whittle-delta<names>' -S %s | %{check} NAMES

; MODULE: target triple
; TARGET: source_filename = "a.c"
source_filename = "a.c"
target datalayout = "e"
target triple = "unknown-unknown-unknown"
module asm "nop"

; NAMES: %0 = type { i32 }
%record = type { i32 }
$data = comdat any

; INITIALIZERS: @data = external hidden unnamed_addr global %record, section "s", align 8
; VALUES:       @data = global %record { i32 1 }, section "s", comdat, align 8
; OBJECTS:      @data = weak hidden unnamed_addr global %record { i32 1 }{{$}}
; NAMES:        @g = weak
; SPECIAL:      @listed =
; UNUSED:       @listed =
; VALUES:       @listed = global i32 2
; NAMES:        @llvm.used =
@data = weak hidden unnamed_addr global %record { i32 1 }, section "s", comdat, align 8
@listed = internal thread_local global i32 2
@idle = global ptr @idle_too
@llvm.used = appending global [1 x ptr] [ptr @listed]
@nickname = alias i32 (i32), ptr @named
@chosen = ifunc void (), ptr @resolver

declare void @idle_too()

; An ifunc or alias needs its target.
; FUNCTIONS: @idle = global ptr null
; FUNCTIONS: define ptr @resolver()
; FUNCTIONS: define internal fastcc i32 @named(
; FUNCTIONS-NOT: @user
; BODIES:    define ptr @resolver()
; VARIABLES: ret ptr null
define ptr @resolver() {
  ret ptr @data
}

; BODIES: declare {{.*}}fastcc i32 @named(i32)
; DATA:   define internal i32 @named(i32 %value) {
; NAMES:  define internal fastcc i32 @f2(i32 %0)
define internal fastcc i32 @named(i32 %value) gc "a" prefix i8 1 prologue i8 2 personality ptr @resolver {
start:
  ret i32 %value
}

; ALIASES: call fastcc i32 @named(i32 1)
; DATA:    call i32 @named(i32 2)
; IFUNCS:  call void null()
define void @user() {
  call fastcc i32 @nickname(i32 1)
  call fastcc i32 @named(i32 2)
  call void @chosen()
  ret void
}
