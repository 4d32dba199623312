// RUN: clang -O1 -S -emit-llvm "%s" -o - | %normalize | FileCheck "%s"
// RUN: clang -O1 -S -emit-llvm "%s" -o - -DREORDERED | %normalize | FileCheck "%s"

unsigned mix(unsigned a, unsigned b, unsigned c) {
#ifdef REORDERED
  return (c ^ b) + (b * a);
#else
  return (a * b) + (b ^ c);
#endif
}

// CHECK:      %[[PRODUCT:.+]] = mul i32 %a0, %a1
// CHECK-NEXT: %[[BITS:.+]] = xor i32 %a1, %a2
// CHECK-NEXT: add i32 %[[PRODUCT]], %[[BITS]]
