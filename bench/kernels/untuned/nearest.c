/* Which of two colours is nearer, by squared distance. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int p = a[i] - b[i], q = a[i] - c[i];
    d[i] = p * p < q * q ? b[i] : c[i];
  }
}

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    s16 p = a[i] - b[i], q = a[i] - c[i];
    d[i] = (u16)(p * p) < (u16)(q * q) ? b[i] : c[i];
  }
}
