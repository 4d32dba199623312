/* Scalar recurrence: polynomial hash in uint64 of which only the low 32 bits are kept. */
#include "../kernel.h"

void wide(u32 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  u64 h = 5381;
  for (int i = 0; i < n; i++) {
    h = (h ^ a[i]) * 0x100000001b3u;
  }
  d[0] = h;
}
