; DEFINE: %{check} = FileCheck %s --check-prefix
; RUN: %opt -passes='whittle-delta<arguments>' -S %s | %{check} ALL
; RUN: %opt -passes='whittle-delta<unused-arguments>' -S %s | %{check} UNUSED
; RUN: %opt -passes='whittle-delta<call-arguments>' -S %s | %{check} CALL
; RUN: %opt -passes='whittle-delta<return-types>' -S %s | %{check} VOID
; RUN: %opt -passes='whittle-delta<attributes>' -S %s | %{check} PLAIN
; RUN: whittle reduce %s -q -o - --delta-passes=attributes --test grep --test-arg optnone | %{check} OPTNONE
; RUN: whittle reduce %s -q -o - --delta-passes=target-features-attr --test grep --test-arg +b | %{check} FEATURE

; PLAIN:   @variable = global i32 0{{$}}
@variable = global i32 0 "a" "b"="c"

; ALL:     define noundef i32 @callee(...)
; ALL:       ret i32 0
; UNUSED:  define noundef i32 @callee(i32 returned %used, ...)
; VOID:    define void @callee(i8 zeroext %unused, i32 %used, ...)
; VOID:      ret void
; PLAIN:   define i32 @callee(i8 %unused, i32 %used, ...) {
define noundef i32 @callee(i8 zeroext %unused, i32 returned %used, ...) noinline optnone "target-features"="+a,+b,+c" {
  ret i32 %used
}

; ALL:       %r = call noundef i32 (...) @callee(i16 signext 3)
; ALL-NEXT:  call void null(i32 %r)
; ALL-NEXT:  call i32 @llvm.abs.i32(i32 %r, i1 true)
; UNUSED:    call noundef i32 (i32, ...) @callee(i32 2, i16 signext 3)
; CALL:      call noundef i32 (i8, i32, ...) @callee(i8 zeroext 1, i32 2)
; CALL-NEXT: call void %p()
; CALL-NEXT: call i32 @llvm.abs.i32(i32 %r, i1 true)
; VOID:      call void (i8, i32, ...) @callee(i8 zeroext 1, i32 2, i16 signext 3){{$}}
; VOID-NEXT: call void %p(i32 0)
; PLAIN:     call i32 (i8, i32, ...) @callee(i8 1, i32 2, i16 3),
; PLAIN:     call void asm "", "*m"(ptr elementtype(i8) %p)
define void @caller(ptr %p) {
  %r = call noundef i32 (i8, i32, ...) @callee(i8 zeroext 1, i32 2, i16 signext 3), !range !{i32 0, i32 9}
  call void %p(i32 %r)
  call i32 @llvm.abs.i32(i32 %r, i1 true)
  call void asm "", "*m"(ptr elementtype(i8) %p)
  ret void
}

; OPTNONE: attributes #0 = { noinline optnone }
; FEATURE: "target-features"="+b"
