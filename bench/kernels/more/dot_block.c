/* Dot products of 64 bytes at a time, summed in 64 bits. */
#include "../kernel.h"

void wide(s64 *restrict d, const s8 *a, const s8 *b, const s8 *c, int k, int n) {
  for (int block = 0; block < n / 64; block++) {
    s64 sum = 0;
    for (int i = 0; i < 64; i++)
      sum += (s64)a[block * 64 + i] * b[block * 64 + i];
    d[block] = sum;
  }
}
