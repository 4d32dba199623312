/* Interpolates between two images as a + (b - a) * w, in 8.8 fixed point. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++)
    d[i] = ((a[i] << 8) + (b[i] - a[i]) * c[i] + 128) / 257;
}
