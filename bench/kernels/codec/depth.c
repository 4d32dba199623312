/* Rounds samples to a depth that is an argument. */
#include "../kernel.h"

void wide(u8 *restrict d, const u16 *a, const u16 *b, const u16 *c, int k, int n) {
  int shift = (unsigned)k % 7 + 1;
  for (int i = 0; i < n; i++)
    d[i] = MIN((a[i] + (1 << (shift - 1))) >> shift, 255);
}

void narrow(u8 *restrict d, const u16 *a, const u16 *b, const u16 *c, int k, int n) {
  int shift = (unsigned)k % 7 + 1;
  u16 half = 1 << (shift - 1);
  for (int i = 0; i < n; i++) {
    u16 sum = a[i] + half, t = (u16)(sum < half ? 65535 : sum) >> shift;
    d[i] = __builtin_elementwise_min(t, (u16)255);
  }
}
