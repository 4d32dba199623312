/* Audio mix with Q12 gains in a defensive int64, saturated. Fits i32. */
#include "../kernel.h"

void wide(s16 *restrict d, const s16 *a, const s16 *b, const s16 *c, int k, int n) {
  s64 g = k & 4095, h = (k >> 12) & 4095;
  for (int i = 0; i < n; i++) {
    s64 t = (a[i] * g + b[i] * h + 2048) >> 12;
    d[i] = t < -32768 ? -32768 : t > 32767 ? 32767 : t;
  }
}
