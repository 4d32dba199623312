/* Sobel |gx|+|gy| saturated to a byte. Ranges fit i16. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int gx = a[i+2] - a[i] + 2 * (b[i+2] - b[i]) + c[i+2] - c[i];
    int gy = c[i] + 2 * c[i+1] + c[i+2] - a[i] - 2 * a[i+1] - a[i+2];
    int m = abs(gx) + abs(gy);
    d[i] = m > 255 ? 255 : m;
  }
}
