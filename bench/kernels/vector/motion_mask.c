/* Motion mask: weighted frame difference against a threshold. The root is a compare, there is no trunc. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  int th = k & 1023;
  for (int i = 0; i < n; i++) {
    d[i] = abs(3 * a[i] - 2 * b[i] - c[i]) > th ? 255 : 0;
  }
}
