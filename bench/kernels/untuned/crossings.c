/* How often the sum of two signals changes its sign. */
#include "../kernel.h"

void wide(s64 *restrict d, const s8 *a, const s8 *b, const s8 *c, int k, int n) {
  long count = 0;
  for (int i = 0; i < n; i++) {
    count += (a[i] + b[i] < 0) != (a[i + 1] + b[i + 1] < 0);
  }
  d[0] = count;
}
