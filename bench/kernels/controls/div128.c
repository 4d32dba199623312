/* Scalar: ratio computed in a defensive __int128. Operands fit i64. */
#include "../kernel.h"

void wide(s32 *restrict d, const s32 *a, const s32 *b, const s32 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    d[i] = ((__int128)a[i] * b[i] + c[i]) / ((c[i] & 0xffff) + 1);
  }
}
