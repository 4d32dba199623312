// The pass prices as vectors what the host's vectorizers take, and nothing else.
// DEFINE: %{x86} = %clang --target=x86_64-linux-gnu -S -emit-llvm %s -o -
// RUN: %{x86} -O3 -march=x86-64-v4 | FileCheck %s
// RUN: %{x86} -O3 -march=x86-64-v3 -fno-vectorize | FileCheck %s --check-prefix=SCALAR
// RUN: %{x86} -O1 -march=x86-64-v3 | FileCheck %s --check-prefix=SCALAR

typedef unsigned char u8;

static int filter(int a, int b) {
  int t = (5 * a - 3 * b) >> 1;
  return t < 0 ? 0 : t > 255 ? 255 : t;
}

// CHECK-LABEL: @plain(
// CHECK: ashr <{{[0-9]+}} x i16>
// SCALAR-LABEL: @plain(
// SCALAR-NOT: i16
void plain(u8 *restrict d, const u8 *a, const u8 *b, int n) {
  for (int i = 0; i < n; i++)
    d[i] = filter(a[i], b[i]);
}

// SCALAR-LABEL: @asked_for(
// SCALAR: ashr <{{[0-9]+}} x i16>
void asked_for(u8 *restrict d, const u8 *a, const u8 *b, int n) {
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++)
    d[i] = filter(a[i], b[i]);
}

// CHECK-LABEL: @unrolled(
// CHECK: ashr <16 x i16>
void unrolled(u8 *restrict d, const u8 *a, const u8 *b) {
  for (int i = 0; i < 16; i++)
    d[i] = filter(a[i], b[i]);
}

// CHECK-LABEL: @conditional(
// CHECK: ashr <{{[0-9]+}} x i16>
// CHECK: @llvm.masked.store
void conditional(u8 *restrict d, const u8 *a, const u8 *b, int n) {
  for (int i = 0; i < n; i++)
    if (a[i])
      d[i] = filter(a[i], b[i]);
}
