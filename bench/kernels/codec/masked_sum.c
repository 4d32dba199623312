/* The brightness of the pixels under a mask. */
#include "../kernel.h"

void wide(u64 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  u64 total = 0;
  for (int i = 0; i < n; i++)
    total += a[i] & b[i];
  d[0] = total;
}

void narrow(u64 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  u64 total = 0;
  for (long first = 0; first < n; first += 256) {
    u16 part = 0;
    for (long i = first; i < MIN(first + 256, n); i++)
      part += a[i] & b[i];
    total += part;
  }
  d[0] = total;
}
