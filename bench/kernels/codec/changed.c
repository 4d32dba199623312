/* Counts the pixels that differ between two frames. */
#include "../kernel.h"

void wide(u64 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  u64 count = 0;
  for (int i = 0; i < n; i++)
    if (a[i] != b[i])
      count++;
  d[0] = count;
}

void narrow(u64 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  u64 count = 0;
  for (long first = 0; first < n; first += 32768) {
    u16 part = 0;
    for (long i = first; i < MIN(first + 32768, n); i++)
      part += a[i] != b[i];
    count += part;
  }
  d[0] = count;
}
