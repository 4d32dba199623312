/* Counts matching bytes in a size_t; the trip count is an int, so the counter fits i32. */
#include "../kernel.h"

void wide(u64 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  u64 m = 0;
  for (int i = 0; i < n; i++) {
    m += a[i] == (u8)k;
  }
  d[0] = m;
}
