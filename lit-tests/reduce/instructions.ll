; DEFINE: %{check} = FileCheck %s --check-prefix
; RUN: %opt -passes='whittle-delta<instructions>' -S %s | %{check} DELETE
; RUN: %opt -passes='whittle-delta<instructions-to-args>' -S %s | %{check} ARGS
; RUN: %opt -passes='whittle-delta<instructions-to-return>' -S %s | %{check} RETURN
; RUN: %opt -passes='whittle-delta<simplify-instructions>' -S %s | %{check} FORWARD
; RUN: %opt -passes='whittle-delta<operands-skip>' -S %s | %{check} SKIP
; RUN: %opt -passes='whittle-delta<ir-passes>' -S %s | %{check} PASSES
; RUN: %opt -passes='whittle-delta<instruction-flags>' -S %s | %{check} FLAGS
; RUN: %opt -passes='whittle-delta<operand-bundles>' -S %s | %{check} BUNDLES
; RUN: %opt -passes='whittle-delta<volatile>' -S %s | %{check} VOLATILE
; RUN: %opt -passes='whittle-delta<syncscopes>' -S %s | %{check} SCOPE
; RUN: %opt -passes='whittle-delta<atomic-ordering>' -S %s | %{check} ATOMIC

; DELETE:       define i64 @chain(i32 %x, i32 %y)
; DELETE-NEXT:    ret i64 0
; ARGS:         define i64 @chain(i32 %x, i32 %y, i64 %wide)
; ARGS-NEXT:      ret i64 %wide
; RETURN:       define i32 @chain(i32 %x, i32 %y)
; RETURN-NEXT:    %a = add nuw nsw i32 %y, %y
; RETURN-NEXT:    ret i32 %a
; FORWARD:      define i64 @chain(
; FORWARD-NEXT:   %wide = zext nneg i32 %y to i64
; SKIP:           %a = add nuw nsw i32 %x, %x
; SKIP-NEXT:      %b = udiv exact i32 %y, %y
; SKIP-NEXT:      %wide = zext nneg i32 %y to i64
; SKIP-NEXT:      ret i64 %wide
; PASSES:       define i64 @chain(
; PASSES-NEXT:    ret i64 1
; FLAGS:          add i32
; FLAGS-NEXT:     udiv i32
; FLAGS-NEXT:     zext i32
define i64 @chain(i32 %x, i32 %y) {
  %a = add nuw nsw i32 %y, %y
  %b = udiv exact i32 %a, %a
  %wide = zext nneg i32 %b to i64
  ret i64 %wide
}

; FLAGS:    %q = getelementptr i8
; FLAGS:    %r = call float @memory(
; BUNDLES:  %r = tail call fast float @memory(ptr nonnull %q){{$}}
; VOLATILE: load atomic float, ptr %q syncscope("a") acquire
; SCOPE:    load atomic volatile float, ptr %q acquire
; SCOPE:    fence seq_cst
; ATOMIC:   load volatile float, ptr %q, align 4
; ATOMIC:   fence syncscope("a") seq_cst
define float @memory(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 4
  %v = load atomic volatile float, ptr %q syncscope("a") acquire, align 4
  fence syncscope("a") seq_cst
  %r = tail call fast float @memory(ptr nonnull %q) ["a"(float %v), "deopt"()]
  ret float %r
}

; A pad and the token that it makes stay, and so does the bundle that places an invoke.
; DELETE:  %pad = cleanuppad
; BUNDLES: invoke void @funclet() [ "funclet"(token %pad) ]
define void @funclet() personality ptr @funclet {
  invoke void @funclet() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  invoke void @funclet() ["funclet"(token %pad)] to label %cleaned unwind label %nested
nested:
  %inner = cleanuppad within %pad []
  unreachable
cleaned:
  cleanupret from %pad unwind to caller
done:
  ret void
}
