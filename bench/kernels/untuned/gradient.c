/* The gradient predictor, clamped between its two neighbours. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int t = a[i] + b[i] - c[i], low = a[i] < b[i] ? a[i] : b[i], high = a[i] + b[i] - low;
    d[i] = t < low ? low : t > high ? high : t;
  }
}

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    s16 t = a[i] + b[i] - c[i], low = MIN(a[i], b[i]), high = MAX(a[i], b[i]);
    d[i] = __builtin_elementwise_min(__builtin_elementwise_max(t, low), high);
  }
}
