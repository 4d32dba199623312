; The linker may discard a comdat's local symbols, unless code outside it names them already, as it does under LTO.
; RUN: %opt -passes='whittle-shrink<no-cost>' -S %s | FileCheck %s

; CHECK-LABEL: define {{.*}} @inside_a(
; CHECK-NEXT:    load volatile i32, ptr @of_a
; CHECK:         store volatile i32 {{.*}} @of_a
; CHECK-LABEL: define {{.*}} @outside_a(
; CHECK-NEXT:    call void @{{[^ (]*}}.merged(ptr @kept_a)

$inside_a = comdat any
$inside_b = comdat any
$kept_a = comdat any
$kept_b = comdat any
@of_a = internal global i32 0, comdat($inside_a)
@of_b = internal global i32 0, comdat($inside_b)
@kept_a = internal global i32 0, comdat
@kept_b = internal global i32 0, comdat

define weak_odr void @inside_a() comdat {
  %v = load volatile i32, ptr @of_a
  %m = mul i32 %v, %v
  store volatile i32 %m, ptr @of_a
  ret void
}

define weak_odr void @inside_b() comdat {
  %v = load volatile i32, ptr @of_b
  %m = mul i32 %v, %v
  store volatile i32 %m, ptr @of_b
  ret void
}

define void @outside_a() {
  %v = load volatile i32, ptr @kept_a
  %m = mul i32 %v, %v
  store volatile i32 %m, ptr @kept_a
  ret void
}

define void @outside_b() {
  %v = load volatile i32, ptr @kept_b
  %m = mul i32 %v, %v
  store volatile i32 %m, ptr @kept_b
  ret void
}
