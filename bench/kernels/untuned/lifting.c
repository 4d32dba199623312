/* The update step of the 5/3 wavelet. */
#include "../kernel.h"

void wide(s16 *restrict d, const s8 *a, const s8 *b, const s8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    d[i] = a[i] + ((b[i] + b[i + 1] + 2) >> 2);
  }
}

void narrow(s16 *restrict d, const s8 *a, const s8 *b, const s8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    s16 sum = b[i] + b[i + 1] + 2;
    d[i] = a[i] + (sum >> 2);
  }
}
