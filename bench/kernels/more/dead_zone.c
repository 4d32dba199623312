/* Shrinks differences toward zero, with a threshold that only a branch bounds. */
#include "../kernel.h"

void wide(s16 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  if (k < 0 || k > 200)
    return;
  for (int i = 0; i < n; i++) {
    int t = a[i] - b[i];
    d[i] = t > k ? t - k : t < -k ? t + k : 0;
  }
}
