/* The screen blend of two layers. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    d[i] = 255 - (255 - a[i]) * (255 - b[i]) / 255;
  }
}

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    u16 product = (u8)~a[i] * (u8)~b[i];
    d[i] = ~(product / 255);
  }
}
