/* The gradient predictor, clamped between its two neighbours. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int t = a[i] + b[i] - c[i], low = a[i] < b[i] ? a[i] : b[i], high = a[i] + b[i] - low;
    d[i] = t < low ? low : t > high ? high : t;
  }
}
