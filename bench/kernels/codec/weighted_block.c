/* A weight from an argument, in rows of 16 that the compiler unrolls. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int row = 0; row < n / 16; row++, d += 16, a += 16)
    for (int i = 0; i < 16; i++) {
      int t = (a[i] * k + 32) >> 6;
      d[i] = t < 0 ? 0 : t > 255 ? 255 : t;
    }
}

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  if (k < 0 || k > 256)
    return wide(d, a, b, c, k, n);
  for (int row = 0; row < n / 16; row++, d += 16, a += 16)
    for (int i = 0; i < 16; i++) {
      u16 t = (u16)(a[i] * k + 32) >> 6;
      d[i] = __builtin_elementwise_min(t, (u16)255);
    }
}
