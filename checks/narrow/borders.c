/* Compares optimized loops with their unoptimized twins. Build with
   -fwrapv -fno-strict-aliasing -fsanitize-coverage=trace-pc -fno-sanitize-link-runtime.

   Coverage is added after optimization, so the first blocks that a call enters tell which copy of a loop runs. Where
   two values of an invariant lead to different blocks, bisection finds the border, and both its sides are compared. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define ABS(x) ((x) < 0 ? -(x) : (x))
#define UNTRACED __attribute__((no_sanitize("coverage")))
#define TESTED __attribute__((noinline))
#define REFERENCE UNTRACED __attribute__((noinline, optnone))

typedef int64_t Loop(void *d, const void *a, const void *b, const int16_t *p, int k, int j, int n);
struct Case {
  long seed;
  Loop *tested, *reference;
  int a_bytes, b_bytes, is_sum;
};
static const int16_t taps[4][3] = {{900, 3, 1}, {-900, -20, 2}, {0, 64, 3}, {1, 1300, 4}};

/* CASES */

enum { SHORT = 170, LONG = 140000, TRACED_BLOCKS = 6 };
static uint16_t a[LONG], b[LONG], d[2][LONG];
static uintptr_t path;
static int blocks, borders, sums;

UNTRACED void __sanitizer_cov_trace_pc(void) {
  if (blocks++ < TRACED_BLOCKS)
    path = path * 31 + (uintptr_t)__builtin_return_address(0);
}

/* The extremes of a signed and of an unsigned type come first. */
UNTRACED static void put(void *array, int bytes, int at, int edge) {
  unsigned sign = 1u << (8 * bytes - 1), edges[] = {-1, 0, sign, sign - 1, 1, -2, 0xa5a5, sign + 1};
  memcpy((char *)array + at * bytes, &edges[edge], bytes);
}

/* With `overlaps`, the loop's stores change the weights that it loads. */
UNTRACED static uintptr_t compare(const struct Case *it, int k, int j, int n, int overlaps) {
  int64_t results[2];
  for (int side = 0; side < 2; side++) {
    int16_t weights[] = {k, j};
    memset(d[side], 0, 2 * n);
    memcpy(d[side] + 8, weights, sizeof weights);
    path = blocks = 0;
    results[side] = (side ? it->tested : it->reference)(d[side], a, b, overlaps ? (int16_t *)d[side] + 8 : weights, k, j, n);
  }
  if (results[0] != results[1] || memcmp(d[0], d[1], 2 * n)) {
    printf("seed %ld is wrong for k = %d, j = %d, n = %d%s\n", it->seed, k, j, n, overlaps ? ", with overlap" : "");
    exit(1);
  }
  return path;
}

UNTRACED static uintptr_t probe(const struct Case *it, int moving, int fixed, int moves_j) {
  return compare(it, moves_j ? fixed : moving, moves_j ? moving : fixed, SHORT, 0);
}

UNTRACED static void sweep(const struct Case *it, int fixed, int moves_j) {
  for (int low = -(1 << 21), high; low < 1 << 21; low = high) {
    high = low + 1 + abs(low) / 2;
    uintptr_t first = probe(it, low, fixed, moves_j);
    if (probe(it, high, fixed, moves_j) == first)
      continue;
    while (high - low > 1) {
      int middle = low + (high - low) / 2;
      *(probe(it, middle, fixed, moves_j) == first ? &low : &high) = middle;
    }
    borders++;
  }
}

UNTRACED static void test_checks(const struct Case *it) {
  static const int others[] = {0, 1, 3, 7, 15, 38, -9, 127};
  for (int at = 0; at < SHORT; at++)
    put(a, it->a_bytes, at, at % 8), put(b, it->b_bytes, at, at / 8 % 8);
  for (int at = 0; at < 16; at++)
    sweep(it, others[at / 2], at % 2), compare(it, others[at / 2], 2, at % 2 ? SHORT : 9 + at, 1);
}

UNTRACED static void test_sums(const struct Case *it) {
  static const int lengths[] = {15, 127, 128, 129, 255, 256, 257, 511, 512, 513, 1000, 65408, LONG};
  for (int edges = 0; edges < 21; edges++) {
    for (int at = 0; at < LONG; at++)
      put(a, it->a_bytes, at, edges < 20 ? "\0\1\2\3\6"[edges / 4] : rand() % 8),
          put(b, it->b_bytes, at, edges < 20 ? edges % 4 : rand() % 8);
    for (size_t at = 0; at < sizeof lengths / sizeof *lengths; at++)
      compare(it, edges % 3 * 60 - 3, 0, lengths[at], 0);
  }
  sums++;
}

UNTRACED int main(void) {
  size_t count = sizeof cases / sizeof *cases;
  for (size_t at = 0; at < count; at++)
    (cases[at].is_sum ? test_sums : test_checks)(&cases[at]);
  printf("%zu loops agree, at %d borders and in %d long sums\n", count, borders, sums);
}
