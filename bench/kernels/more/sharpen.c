/* Unsharp mask over a cross of five pixels, clipped to a byte. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int t = 5 * b[i + 1] - b[i] - b[i + 2] - a[i + 1] - c[i + 1];
    d[i] = t < 0 ? 0 : t > 255 ? 255 : t;
  }
}
