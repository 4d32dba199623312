/* A vertical filter with four taps from a constant table. */
#include "../kernel.h"

static const int taps[3][4] = {{-4, 53, 18, -3}, {-4, 36, 36, -4}, {-3, 18, 53, -4}};

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  const int *tap = taps[(unsigned)k % 3];
  for (int i = 0; i < n; i++) {
    int t = (a[i] * tap[0] + b[i] * tap[1] + c[i] * tap[2] + a[i + 2048] * tap[3] + 32) >> 6;
    d[i] = t < 0 ? 0 : t > 255 ? 255 : t;
  }
}

void narrow(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  const int *wide_tap = taps[(unsigned)k % 3];
  s16 tap[4];
  for (int at = 0; at < 4; at++)
    tap[at] = OPAQUE(s16, wide_tap[at]);
  for (int i = 0; i < n; i++) {
    s16 t = (s16)(a[i] * tap[0] + b[i] * tap[1] + c[i] * tap[2] + a[i + 2048] * tap[3] + 32) >> 6;
    d[i] = __builtin_elementwise_min(__builtin_elementwise_max(t, (s16)0), (s16)255);
  }
}
