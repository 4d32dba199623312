; DEFINE: %{check} = FileCheck %s --check-prefix
; RUN: %opt -passes='whittle-delta<basic-blocks>' -S %s | %{check} BLOCKS
; RUN: %opt -passes='whittle-delta<unreachable-basic-blocks>' -S %s | %{check} STRAY --implicit-check-not=stray
; RUN: %opt -passes='whittle-delta<simplify-conditionals-true>' -S %s | %{check} TRUE
; RUN: %opt -passes='whittle-delta<simplify-conditionals-false>' -S %s | %{check} FALSE
; RUN: %opt -passes='whittle-delta<simplify-cfg>' -S %s | %{check} SIMPLE
; RUN: %opt -passes='whittle-delta<straighten>' -S %s | %{check} STRAIGHT
; RUN: %opt -passes='whittle-delta<switch-cases>' -S %s | %{check} CASES
; RUN: %opt -passes='whittle-delta<invokes>' -S %s | %{check} CALL
; RUN: %opt -passes='whittle-delta<invokes-unwind>' -S %s | %{check} UNWIND
; RUN: whittle reduce %s -q -o - --delta-passes=blocks-to-args --test grep --test-arg 'mul i32' | %{check} ALONE
; RUN: whittle reduce %s -q -o - --delta-passes=switch-cases --test grep --test-arg 'i32 2, label' | %{check} CASE

; BLOCKS:        entry:
; BLOCKS-NEXT:     %a = add i32 %x, 1
; BLOCKS-NEXT:     ret i32 0
; BLOCKS-NEXT:   }
; STRAY:           phi i32 [ %b, %yes ], [ 7, %no ]{{$}}
; TRUE:            br label %yes
; TRUE-NOT:      no:
; TRUE:            phi i32 [ %b, %yes ], [ 8, %stray ]{{$}}
; FALSE:           br label %no
; FALSE-NOT:     yes:
; FALSE:           phi i32 [ 7, %no ], [ 8, %stray ]{{$}}
; SIMPLE:          br i1 %c, label %yes, label %join
; SIMPLE:          phi i32 [ %b, %yes ], [ 8, %stray ], [ 7, %entry ]
; STRAIGHT:        %a = add i32 %x, 1
; STRAIGHT-NEXT:   %b = mul i32 %a, %x
; STRAIGHT-NEXT:   ret i32 %b
; ALONE:         define i32 @diamond(i32 %x, i1 %c, i32 %a
; ALONE-NEXT:      br label %yes
; ALONE:           %b = mul i32 %a, %x
; ALONE-NEXT:      ret i32 0
; ALONE-NEXT:    }
define i32 @diamond(i32 %x, i1 %c) {
entry:
  %a = add i32 %x, 1
  br i1 %c, label %yes, label %no
yes:
  %b = mul i32 %a, %x
  br label %join
no:
  br label %join
stray:
  br label %join
join:
  %r = phi i32 [ %b, %yes ], [ 7, %no ], [ 8, %stray ]
  ret i32 %r
}

; SIMPLE:      @decided(
; SIMPLE-NEXT:   br label %two
; SIMPLE-NOT:    other:
; SIMPLE:      @throws(
; CASES:       @decided(
; CASES-NEXT:    br label %other
; CASE:          switch i32 2, label %{{[a-z]+}} [
; CASE-NEXT:       i32 2, label %two
; CASE-NEXT:     ]
define i32 @decided() {
  switch i32 2, label %other [ i32 1, label %one  i32 2, label %two ]
one:
  ret i32 1
two:
  ret i32 2
other:
  ret i32 3
}

; CALL:      %r = call fastcc i32 @throws(i32 signext %x) [ "deopt"() ]
; CALL-NEXT: br label %done
; CALL-NOT:  landingpad
; UNWIND:    br label %pad
; UNWIND-NOT: done:
; UNWIND:    resume i32 0
define fastcc i32 @throws(i32 %x) personality ptr @throws {
  %r = invoke fastcc i32 @throws(i32 signext %x) ["deopt"()] to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %caught = landingpad i32 cleanup
  resume i32 %caught
}
