/* Smoothing at one of four strengths, in a local function that is not inlined. */
#include "../kernel.h"

__attribute__((noinline)) static void rows(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int side, int n) {
  for (int i = 0; i < n; i++)
    d[i] = (side * (a[i] + c[i]) + (20 - 2 * side) * b[i] + 10) / 20;
}

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) { rows(d, a, b, c, (k & 3) + 2, n); }

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  u16 side = OPAQUE(u16, (k & 3) + 2);
  for (int i = 0; i < n; i++)
    d[i] = (u16)(side * (a[i] + c[i]) + (20 - 2 * side) * b[i] + 10) / 20;
}
