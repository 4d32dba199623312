/* Scalar: quantiser dividing in int64. Operands fit i32. */
#include "../kernel.h"

void wide(s16 *restrict d, const s16 *a, const s16 *b, const s16 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    d[i] = ((s64)a[i] * 1000 + b[i]) / ((c[i] & 255) + 1);
  }
}
