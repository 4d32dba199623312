; WebAssembly's back end drops landing pads, so @quiet links without @missing. Merged with @loud, it would not.
; RUN: %opt -passes='whittle-merge<no-cost>' -pass-remarks-missed=whittle-merge %s -o %t.bc 2>&1 | FileCheck %s
; RUN: llc -filetype=obj %t.bc -o %t.o && wasm-ld --no-entry --export=quiet %t.o -o %t.wasm
; CHECK: quiet is not merged: it has landing pads

; Elsewhere both need it, and are merged.
; RUN: sed 's/wasm32-unknown-unknown/x86_64-linux-gnu/' %s | %opt -passes='whittle-merge<no-cost>' -S | %shares

target triple = "wasm32-unknown-unknown"

@cell = global i32 0

declare void @missing()
declare i32 @personality(...)

define void @step(i32 %x) {
  store volatile i32 %x, ptr @cell
  ret void
}

define void @quiet(i32 %x) personality ptr @personality {
  store volatile i32 1, ptr @cell
  store volatile i32 %x, ptr @cell
  invoke void @step(i32 %x) to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @missing()
  resume { ptr, i32 } %exception
done:
  ret void
}

define void @loud(i32 %x) personality ptr @personality {
  store volatile i32 1, ptr @cell
  store volatile i32 %x, ptr @cell
  call void @missing()
  invoke void @step(i32 %x) to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @missing()
  resume { ptr, i32 } %exception
done:
  ret void
}
