/* Weighted prediction from two pictures, with weights that are known only at run time. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  int first = k / 4, second = 64 - first;
  for (int i = 0; i < n; i++) {
    int t = (a[i] * first + b[i] * second + 32) >> 6;
    d[i] = t < 0 ? 0 : t > 255 ? 255 : t;
  }
}

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  if (k < 0 || k > 256)
    return wide(d, a, b, c, k, n);
  u16 first = OPAQUE(u16, k / 4), second = 64 - first;
  for (int i = 0; i < n; i++)
    d[i] = (u16)(a[i] * first + b[i] * second + 32) >> 6;
}
