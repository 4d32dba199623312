/* Scales the 64-bit sum of three samples to floating point. */
#include "../kernel.h"

void wide(float *restrict d, const s16 *a, const s16 *b, const s16 *c, int k, int n) {
  for (int i = 0; i < n; i++)
    d[i] = ((s64)a[i] * 3 + b[i] - c[i]) * (1.0f / 32768);
}
