// A round trip through zstd that is short enough for the interpreter, and prints its results.
#include "zstd.h"
#include <stdio.h>
#include <string.h>

enum { SIZE = 3000 };
static char input[SIZE], packed[ZSTD_COMPRESSBOUND(SIZE)], unpacked[SIZE];

int main(void) {
  for (unsigned at = 0, state = 1; at < SIZE; at++) {
    state = state * 1103515245 + 12345;
    input[at] = at > 40 && at % 64 < 30 ? input[at - 37] : 'a' + (state >> 16) % 7 * (at % 3);
  }
  size_t size = ZSTD_compress(packed, sizeof packed, input, SIZE, 3);
  size_t restored = ZSTD_isError(size) ? 0 : ZSTD_decompress(unpacked, SIZE, packed, size);
  printf("%zu %zu %d\n", size, restored, memcmp(input, unpacked, SIZE) == 0);
}
