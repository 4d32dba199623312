/* Control: RGB to gray, unsigned, no clip. LLVM should already narrow this. */
#include "../kernel.h"

void wide(u8 *restrict d, const u8 *a, const u8 *b, const u8 *c, int k, int n) {
  for (int i = 0; i < n; i++) {
    d[i] = (77 * a[i] + 150 * b[i] + 29 * c[i] + 128) >> 8;
  }
}
