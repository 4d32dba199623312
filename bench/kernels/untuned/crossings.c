/* How often the sum of two signals changes its sign. */
#include "../kernel.h"

void wide(s64 *restrict d, const s8 *a, const s8 *b, const s8 *c, int k, int n) {
  long count = 0;
  for (int i = 0; i < n; i++) {
    count += (a[i] + b[i] < 0) != (a[i + 1] + b[i + 1] < 0);
  }
  d[0] = count;
}

void narrow(s64 *restrict d, const s8 *a, const s8 *b, const s8 *c, int k, int n) {
  long count = 0;
  for (long first = 0; first < n; first += 32768) {
    u16 part = 0;
    for (long i = first; i < MIN(first + 32768, n); i++)
      part += (u16)((s16)(a[i] + b[i]) ^ (s16)(a[i + 1] + b[i + 1])) >> 15;
    count += part;
  }
  d[0] = count;
}
