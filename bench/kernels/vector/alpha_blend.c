/* Alpha blend with exact /255. The sum fits 16 bits only because the weights add to 255 (relational fact). */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    d[i] = (a[i] * c[i] + b[i] * (255 - c[i]) + 127) / 255;
  }
}
