/* The number that three characters spell, or zero above 255. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int t = (a[i] & 15) * 100 + (b[i] & 15) * 10 + (c[i] & 15);
    d[i] = t > 255 ? 0 : t;
  }
}

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    u16 t = (a[i] & 15) * 100 + (b[i] & 15) * 10 + (c[i] & 15);
    d[i] = t > 255 ? 0 : t;
  }
}
