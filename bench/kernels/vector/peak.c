/* Peak (max) reduction of bytes in an int accumulator. The phi fits i8. */
#include "../kernel.h"

void wide(u32 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  int m = 0;
  for (int i = 0; i < n; i++) {
    int t = abs(a[i] - b[i]);
    if (t > m) m = t;
  }
  d[0] = m;
}
