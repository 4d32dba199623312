/* A weighted sum of two 16-bit samples, in long. */
#include "../kernel.h"

void wide(s16 *restrict d, const s16 *a, const s16 *b, const s16 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    long t = (3L * a[i] + 5L * b[i]) / 4;
    d[i] = t < -32768 ? -32768 : t > 32767 ? 32767 : t;
  }
}

void narrow(s16 *restrict d, const s16 *a, const s16 *b, const s16 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int t = (3 * a[i] + 5 * b[i]) / 4;
    d[i] = t < -32768 ? -32768 : t > 32767 ? 32767 : t;
  }
}
