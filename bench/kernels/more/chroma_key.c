/* Chooses between two images by the distance of a colour from a key. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  int u = k & 255, v = (k >> 8) & 255;
  for (int i = 0; i < n; i++)
    d[i] = abs(b[i] - u) + abs(c[i] - v) < 90 ? a[i + 64] : a[i];
}
