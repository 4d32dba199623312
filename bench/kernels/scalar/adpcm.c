/* Scalar recurrence: ADPCM-like predictor held in int64. Fits i32. */
#include "../kernel.h"

void wide(s16 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  s64 p = 0, st = 16;
  for (int i = 0; i < n; i++) {
    p += ((a[i] & 15) - 8) * st >> 2;
    p = p < -32768 ? -32768 : p > 32767 ? 32767 : p;
    st = st * (200 + (b[i] & 127)) >> 8;
    st = st < 16 ? 16 : st > 20000 ? 20000 : st;
    d[i] = p;
  }
}
