/* The least and greatest of the sums of two signed samples: two reductions in long. */
#include "../kernel.h"

void wide(s64 *restrict d, const s8 *a, const s8 *b, const s8 *c, int k, int n) {
  long low = 1000, high = -1000;
  for (int i = 0; i < n; i++) {
    long t = a[i] + b[i];
    low = t < low ? t : low;
    high = t > high ? t : high;
  }
  d[0] = high - low;
}
