/* Six-tap half-pel filter with clip. Range -2550..10726 fits i16. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int t = (a[i] - 5 * a[i+1] + 20 * a[i+2] + 20 * a[i+3] - 5 * a[i+4] + a[i+5] + 16) >> 5;
    d[i] = t < 0 ? 0 : t > 255 ? 255 : t;
  }
}
