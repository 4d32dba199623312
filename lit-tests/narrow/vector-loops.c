// Loaded into clang, the pass narrows the loops that will be vectorized, and leaves alone those that would lose.
// RUN: %clang --target=x86_64-linux-gnu -march=x86-64-v3 -O3 -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=CHECK,X86
// RUN: %clang --target=aarch64-linux-gnu -O3 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang --target=aarch64-linux-gnu -O3 -S -Rpass=whittle %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark:
// RUN: %clang --target=aarch64-linux-gnu -O0 -S -Rpass=whittle %s -o /dev/null 2>&1 | count 0

typedef unsigned char u8;

static int clip(int t) { return t < 0 ? 0 : t > 255 ? 255 : t; }

// CHECK-LABEL: @filter(
// CHECK: ashr <{{16|32}} x i16>
// REMARK: remark: narrowed {{.*}} from i32 to i16, priced as a loop of 16 lanes
void filter(u8 *restrict d, const u8 *a, const u8 *b, int n) {
  for (int i = 0; i < n; i++)
    d[i] = clip((5 * a[i] - 3 * b[i]) >> 1);
}

// CHECK-LABEL: @greatest(
// CHECK: @llvm.vector.reduce.umax.v{{16|32}}i8
// REMARK: remark: narrowed {{.*}} from i32 to i8
int greatest(const u8 *a, const u8 *b, int n) {
  int most = 0;
  for (int i = 0; i < n; i++)
    most = __builtin_abs(a[i] - b[i]) > most ? __builtin_abs(a[i] - b[i]) : most;
  return most;
}

// X86-LABEL: @sum_of_products(
// X86: mul {{.*}}<8 x i32>
int sum_of_products(const u8 *a, const signed char *b, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

// Not priced as a vector loop. It is narrowed once the vectorizer has taken it.
// REMARK: remark: narrowed {{.*}} from i32 to i16 [
void fields_of_long_records(u8 *restrict d, const u8 *a, int n) {
#pragma clang loop vectorize_width(16) interleave(disable)
  for (int i = 0; i < n; i++)
    d[i] = clip((5 * a[16 * i] - 3 * a[16 * i + 1]) >> 1);
}

void feeds_back(u8 *d, const u8 *a, int n) {
  for (int i = 1; i < n; i++)
    d[i] = clip((5 * a[i] - 3 * d[i - 1]) >> 1);
}

void told_not_to(u8 *restrict d, const u8 *a, const u8 *b, int n) {
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++)
    d[i] = clip((5 * a[i] - 3 * b[i]) >> 1);
}
