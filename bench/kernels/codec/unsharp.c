/* An unsharp mask, whose strength is an argument. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int t = a[i] + (((a[i] - b[i]) * k + 16) >> 5);
    d[i] = t < 0 ? 0 : t > 255 ? 255 : t;
  }
}

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  if (k < 0 || k > 127)
    return wide(d, a, b, c, k, n);
  s16 strength = OPAQUE(s16, k);
  for (int i = 0; i < n; i++) {
    s16 t = a[i] + ((s16)((a[i] - b[i]) * strength + 16) >> 5);
    d[i] = __builtin_elementwise_min(__builtin_elementwise_max(t, (s16)0), (s16)255);
  }
}
