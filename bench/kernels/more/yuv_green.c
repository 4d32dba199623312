/* The green channel of a YUV conversion with six-bit coefficients. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int g = (74 * (a[i] - 16) - 25 * (b[i] - 128) - 52 * (c[i] - 128) + 32) >> 6;
    d[i] = g < 0 ? 0 : g > 255 ? 255 : g;
  }
}
