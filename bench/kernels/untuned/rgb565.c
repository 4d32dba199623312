/* Three channels, rounded and packed into 16 bits. */
#include "../kernel.h"

void wide(u16 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    d[i] = (a[i] * 31 + 127) / 255 << 11 | (b[i] * 63 + 127) / 255 << 5 | (c[i] * 31 + 127) / 255;
  }
}
