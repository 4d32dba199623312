/* Sum of absolute differences, for which back ends have an instruction that must survive. */
#include "../kernel.h"

void wide(u32 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += abs(a[i] - b[i]);
  d[0] = sum;
}
