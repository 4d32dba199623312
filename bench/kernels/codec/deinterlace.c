/* Takes the mean of its neighbours for a pixel that differs from it by more than a threshold. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    int mean = (a[i] + c[i] + 1) >> 1;
    if (abs(b[i] - mean) > k)
      d[i] = (3 * mean + b[i] + 2) >> 2;
    else
      d[i] = b[i];
  }
}

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  s16 limit = MAX(MIN(k, 255), -1);
  for (int i = 0; i < n; i++) {
    s16 mean = (a[i] + c[i] + 1) >> 1, step = b[i] - mean;
    d[i] = __builtin_elementwise_abs(step) > limit ? (u16)(3 * mean + b[i] + 2) >> 2 : b[i];
  }
}
