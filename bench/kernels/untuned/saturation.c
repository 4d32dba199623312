/* The greatest less the least of three channels, doubled and clipped. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int high = a[i] > b[i] ? a[i] : b[i], low = a[i] < b[i] ? a[i] : b[i];
    int t = 2 * ((high > c[i] ? high : c[i]) - (low < c[i] ? low : c[i]));
    d[i] = t > 255 ? 255 : t;
  }
}

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    u8 high = MAX(MAX(a[i], b[i]), c[i]), low = MIN(MIN(a[i], b[i]), c[i]), spread = high - low;
    d[i] = spread > 127 ? 255 : (u8)(spread + spread);
  }
}
