/* Median of three samples held in int. Fits i16. */
#include "../kernel.h"

void wide(s16 *restrict d, const s16 *a, const s16 *b, const s16 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int x = a[i], y = b[i], z = c[i];
    int lo = x < y ? x : y, hi = x < y ? y : x;
    int m = hi < z ? hi : z;
    d[i] = lo > m ? lo : m;
  }
}
