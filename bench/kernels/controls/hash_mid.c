/* Multiplicative hash: 64-bit product of which only bits 16..31 are kept. Fits i32. */
#include "../kernel.h"

void wide(u16 *restrict d, const u32 *a, const u32 *b, const u32 *c, int k, int n) {
  u64 mul = (u64)k * 0x9e3779b97f4a7c15u | 1;
  for (int i = 0; i < n; i++) {
    d[i] = (a[i] * mul + b[i]) >> 16;
  }
}
