// A loop whose invariants decide its width gets a narrow copy behind a check. borders.test runs such loops.
// DEFINE: %{x86} = %clang --target=x86_64-linux-gnu -march=x86-64-v3 -S %s
// RUN: %{x86} -O3 -g -Rpass=whittle -o %t.s 2>&1 | grep copied | FileCheck %s --check-prefix=COPIED --implicit-check-not=copied
// RUN: FileCheck %s < %t.s
// RUN: %{x86} -O3 -emit-llvm -o - | FileCheck %s --check-prefix=IR
// RUN: %{x86} -Os -Rpass=whittle -o /dev/null 2>&1 | not grep copied
// RUN: env WHITTLE_OPTIONS='whittle-narrow<no-versioning>' %{x86} -O3 -Rpass=whittle -o /dev/null 2>&1 | not grep copied

// A second run copies neither version again.
// RUN: %{x86} -O1 -emit-llvm -o - | %opt -passes=whittle-narrow,whittle-narrow -pass-remarks=whittle -disable-output 2>&1 \
// RUN:   | grep copied | count 4

typedef unsigned char u8;
typedef unsigned short u16;

static int clip(int t) { return t < 0 ? 0 : t > 255 ? 255 : t; }

// CHECK-LABEL: blend:
// CHECK: vpmullw
void blend(u8 *restrict d, const u8 *a, const u8 *b, int u, int v, int n) {
  // COPIED: :[[#@LINE+1]]:{{.*}} copied the loop, to compute in i16
  for (int i = 0; i < n; i++)
    d[i] = clip((a[i] * u + b[i] * v + 32) >> 6);
}

// Every amount that 16 bits can be shifted by passes the check.
// IR-LABEL: @shift(
// IR: icmp ult i32 %{{.*}}, 16
// IR: lshr <16 x i16>
void shift(u16 *restrict d, const u16 *a, int by, int n) {
  // COPIED: :[[#@LINE+1]]:{{.*}} copied the loop, to compute in i16
  for (int i = 0; i < n; i++)
    d[i] = a[i] >> by;
}

// CHECK-LABEL: scale:
// CHECK: vpmulhuw
void scale(u16 *restrict d, const u16 *a, unsigned k, int n) {
  // COPIED: :[[#@LINE+1]]:{{.*}} copied the loop, to compute in i16
  for (int i = 0; i < n; i++)
    d[i] = a[i] * k >> 16;
}

// The stores might change the weights, so that is checked too.
// CHECK-LABEL: convert:
// CHECK: vpaddsw
void convert(u8 *d, const u8 *a, const signed char *b, const short *weights, int n) {
  // COPIED: :[[#@LINE+1]]:{{.*}} copied the loop, to compute in i16
  for (int i = 0; i < n; i++)
    d[i] = clip((a[i] * weights[0] + b[i] * weights[1]) >> 6);
}

// No useful gain would pass a check.
void gain(short *restrict d, const short *a, int k, int n) {
  for (int i = 0; i < n; i++)
    d[i] = clip(a[i] * k >> 8);
}

void feeds_back(u8 *d, const u8 *a, int u, int v, int n) {
  for (int i = 1; i < n; i++)
    d[i] = clip((a[i] * u + d[i - 1] * v + 32) >> 6);
}

void needs_no_check(u8 *restrict d, const u8 *a, const u8 *b, int u, int v, int n) {
  for (int i = 0; i < n; i++)
    d[i] = clip((a[i] * (u & 31) - b[i] * (v & 31) + 32) >> 6);
}
