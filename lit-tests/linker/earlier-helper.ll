; A helper that an earlier run made a comdat becomes local again, once a plain function comes to name it.
; RUN: %opt -passes='whittle-merge<no-cost;per-file>' -S %s | FileCheck %s
; CHECK-DAG: call {{.*}}@one.merged(i32 %x, ptr @one.shared)
; CHECK-DAG: define internal i32 @one.shared(
; CHECK-DAG: define linkonce_odr hidden i32 @three.shared.{{[0-9a-f]+}}(

; A run that changes nothing leaves both as they are.
; RUN: %opt -passes='whittle-merge<per-file;limit=0>' -S %s | FileCheck %s --check-prefix=SAME
; SAME: define linkonce_odr hidden i32 @one.shared.0123456789abcdef0123456789abcdef(

target triple = "x86_64-unknown-linux-gnu"

$one = comdat any
$two = comdat any
$three = comdat any
$one.shared.0123456789abcdef0123456789abcdef = comdat any
$three.shared.0123456789abcdef0123456789abcdef = comdat any

define linkonce_odr hidden i32 @one.shared.0123456789abcdef0123456789abcdef(i32 %x) unnamed_addr comdat {
  %y = mul i32 %x, 7
  ret i32 %y
}

define internal i32 @other(i32 %x) {
  %y = udiv i32 1000, %x
  ret i32 %y
}

define linkonce_odr i32 @one(i32 %x) comdat {
  %a = xor i32 %x, 5
  %b = call i32 @one.shared.0123456789abcdef0123456789abcdef(i32 %a)
  %c = add i32 %b, %x
  %d = shl i32 %c, 3
  ret i32 %d
}

define linkonce_odr i32 @two(i32 %x) comdat {
  %a = xor i32 %x, 5
  %b = call i32 @other(i32 %a)
  %c = add i32 %b, %x
  %d = shl i32 %c, 3
  ret i32 %d
}

define i32 @plain(i32 %x) {
  %y = call i32 @one(i32 %x)
  %z = call i32 @two(i32 %y)
  ret i32 %z
}

define linkonce_odr hidden i32 @three.shared.0123456789abcdef0123456789abcdef(ptr %p) unnamed_addr comdat {
  %y = load i32, ptr %p
  ret i32 %y
}

define linkonce_odr i64 @three(ptr %p) comdat {
  %y = call i32 @three.shared.0123456789abcdef0123456789abcdef(ptr %p)
  %z = sext i32 %y to i64
  ret i64 %z
}
