; The back end deletes a resume that no cleanup pad of its own function leads to, so the two are never parted.
; RUN: %opt -passes='whittle-outline<no-cost>' -S %s > %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: llc -O2 %t.ll -o - | grep _Unwind_Resume | count 4

; Only the work between them repeats.
; CHECK-LABEL: define void @tail_a(
; CHECK:         landingpad
; CHECK:         call void @{{[^ (]*}}.outlined
; CHECK-NEXT:    resume
; The pad repeats, and the way on to the resume does not.
; CHECK-LABEL: define void @head_a(
; CHECK:         landingpad
; CHECK:         resume
; CHECK-LABEL: define internal
; CHECK-NOT:     {{landingpad|resume}}

declare i32 @personality(...)
declare void @work(i32)
declare void @other(i64)
declare void @clean(ptr) nounwind

define void @tail_a(ptr %p) personality ptr @personality {
  invoke void @work(i32 1) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  fence acquire
  call void @clean(ptr %p)
  call void @clean(ptr null)
  resume { ptr, i32 } %e
done:
  ret void
}

define void @tail_b(ptr %p) personality ptr @personality {
  invoke void @other(i64 1) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  fence release
  call void @clean(ptr %p)
  call void @clean(ptr null)
  resume { ptr, i32 } %e
done:
  ret void
}

define void @head_a(ptr %p, i32 %x) personality ptr @personality {
  %y = mul i32 %x, %x
  invoke void @work(i32 %y) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  store volatile i32 1, ptr %p
  fence seq_cst
  resume { ptr, i32 } %e
done:
  ret void
}

define void @head_b(ptr %p, i32 %x) personality ptr @personality {
  %y = mul i32 %x, %x
  invoke void @work(i32 %y) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  store volatile i32 1, ptr %p
  fence acq_rel
  resume { ptr, i32 } %e
done:
  ret void
}
