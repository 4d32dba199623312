// A sum without a bound is cut into parts that fit narrow lanes. borders.test runs such loops.
// DEFINE: %{x86} = %clang --target=x86_64-linux-gnu -march=x86-64-v3 -O3 -S %s
// RUN: %{x86} -g -Rpass=whittle -o %t.s 2>&1 | grep split | FileCheck %s --check-prefix=SPLIT --implicit-check-not=split
// RUN: FileCheck %s < %t.s
// RUN: env WHITTLE_OPTIONS='whittle-narrow<no-long-sums>' %{x86} -Rpass=whittle -o /dev/null 2>&1 | not grep split

typedef unsigned char u8;
typedef unsigned long u64;

// CHECK-LABEL: bytes:
// CHECK: vpaddw
u64 bytes(const u8 *a, u64 n) {
  u64 total = 0;
  // SPLIT: :[[#@LINE+1]]:{{.*}} split a long sum into parts of 256 iterations
  for (u64 i = 0; i < n; i++)
    total += a[i];
  return total;
}

// CHECK-LABEL: distances:
// CHECK: vpsadbw
int distances(const u8 *a, const u8 *b, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += __builtin_abs(a[i] - b[i]);
  return total;
}

// CHECK-LABEL: products:
// CHECK: vpmaddwd
long products(const signed char *a, const signed char *b, u64 n) {
  long total = 0;
  // SPLIT: :[[#@LINE+1]]:{{.*}} split a long sum into parts of 130944 iterations
  for (u64 i = 0; i < n; i++)
    total += a[i] * b[i];
  return total;
}

u64 running_total(const u8 *a, u64 *restrict d, u64 n) {
  u64 total = 0;
  for (u64 i = 0; i < n; i++)
    d[i] = total += a[i];
  return total;
}

u64 large_terms(const unsigned *a, u64 n) {
  u64 total = 0;
  for (u64 i = 0; i < n; i++)
    total += a[i];
  return total;
}
