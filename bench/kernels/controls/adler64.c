/* Scalar recurrence: Adler-style sums in uint64 with a modulo each step. Fits i32. */
#include "../kernel.h"

void wide(u32 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  u64 s = 1, t = 0;
  for (int i = 0; i < n; i++) {
    s = (s + a[i]) % 65521;
    t = (t + s) % 65521;
  }
  d[0] = t << 16 | s;
}
