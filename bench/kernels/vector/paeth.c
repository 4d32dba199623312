/* Paeth predictor residual (encoder side). Compares of abs values fit i16. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int l = a[i], u = b[i+1], ul = b[i], p = l + u - ul;
    int pl = abs(p - l), pu = abs(p - u), pc = abs(p - ul);
    d[i] = a[i+1] - ((pl <= pu) & (pl <= pc) ? l : pu <= pc ? u : ul);
  }
}
