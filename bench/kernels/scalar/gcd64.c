/* Scalar: Euclid in uint64 on 32-bit inputs. The phi cycle fits i32. */
#include "../kernel.h"

void wide(u32 *restrict d, const u32 *a, const u32 *b, const u32 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    u64 x = a[i], y = b[i];
    while (y) { u64 t = x % y;
    x = y;
    y = t;
    } d[i] = x;
  }
}
