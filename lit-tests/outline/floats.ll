; A float crosses no border where the target would change it or cannot pass it. 32-bit x86 returns one on the x87
; stack, which quiets a signalling NaN.
; RUN: %opt -mtriple=x86_64 -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=CROSSES
; RUN: %opt -mtriple=i686 -passes='whittle-outline<no-cost>' -S %s | FileCheck %s
; RUN: sed 's/+sse2/-sse,-sse2/' %s | %opt -mtriple=x86_64 -passes='whittle-outline<no-cost>' -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: llc %t.ll -o /dev/null

; CROSSES: call double @{{[^ (]*}}.outlined
; CHECK-LABEL: define void @a(
; CHECK-NOT: double @{{[^ (]*\.(outlined|merged)}}
; CHECK-NOT: @{{[^ (]*\.(outlined|merged)}}{{.*}}double

define void @a(ptr %p, ptr %q) #0 {
  %a = load volatile double, ptr %p
  store volatile i32 1, ptr %q
  store volatile i32 2, ptr %q
  store volatile i8 0, ptr %q
  store volatile double %a, ptr %q
  ret void
}

define void @b(ptr %p, ptr %q) #0 {
  %a = load volatile double, ptr %p
  store volatile i32 1, ptr %q
  store volatile i32 2, ptr %q
  store volatile i16 0, ptr %q
  store volatile double %a, ptr %q
  ret void
}

attributes #0 = { "target-features"="+sse2" }
