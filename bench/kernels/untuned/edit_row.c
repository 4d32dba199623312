/* One diagonal of a local alignment of two sequences. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int match = c[i] + (a[i] == b[i] ? 2 : -1), gap = (c[i + 1] > c[i + 2] ? c[i + 1] : c[i + 2]) - 1;
    int t = match > gap ? match : gap;
    d[i] = t < 0 ? 0 : t > 255 ? 255 : t;
  }
}

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    s16 match = c[i] + (a[i] == b[i] ? 2 : -1), gap = MAX(c[i + 1], c[i + 2]) - 1;
    s16 t = __builtin_elementwise_max(__builtin_elementwise_max(match, gap), (s16)0);
    d[i] = __builtin_elementwise_min(t, (s16)255);
  }
}
