/* Three channels, rounded and packed into 16 bits. */
#include "../kernel.h"

void wide(u16 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    d[i] = (a[i] * 31 + 127) / 255 << 11 | (b[i] * 63 + 127) / 255 << 5 | (c[i] * 31 + 127) / 255;
  }
}

void narrow(u16 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    u16 red = a[i] * 31 + 127, green = b[i] * 63 + 127, blue = c[i] * 31 + 127;
    d[i] = red / 255 << 11 | green / 255 << 5 | blue / 255;
  }
}
