/* A signed three-tap mean, which divides toward zero. */
#include "../kernel.h"

void wide(s8 *restrict d, const s8 *a, const s8 *b, const s8 *c, int k, int n) {
  for (int i = 0; i < n; i++)
    d[i] = (a[i] + b[i] + c[i]) / 3;
}
