/* Deblocking edge filter: thresholds on abs differences, clamped delta. Fits i16. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  int al = k & 127, tc = (k >> 8) & 15;
  for (int i = 0; i < n; i++) {
    int p1 = a[i], p0 = b[i], q0 = c[i], q1 = c[i+64];
    int dl = ((q0 - p0) * 4 + p1 - q1 + 4) >> 3;
    dl = dl < -tc ? -tc : dl > tc ? tc : dl;
    int t = p0 + dl;
    t = t < 0 ? 0 : t > 255 ? 255 : t;
    d[i] = (abs(p0 - q0) < al) & (abs(p1 - p0) < al) ? t : p0;
  }
}
