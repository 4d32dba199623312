/* Usage: harness PLAIN.so NARROWED.so ROUNDS
   Checks that two builds of a kernel agree, and prints the least time of each in nanoseconds. If the kernel has a
   version that is narrowed in the source, that is the third. */
#include "../builds.h"
#include <stdint.h>
#include <string.h>

typedef void Kernel(void *d, const void *a, const void *b, const void *c, int k, int n);

/* The odd size keeps the arrays from sharing cache sets. */
enum { ELEMENTS = 2048, BYTES = 8 * ELEMENTS + 832, USUAL_K = 100 };
static _Alignas(64) uint8_t in[3][BYTES], out[2][BYTES];

static void fill(int extreme) {
  static const uint8_t edges[] = {0, 0, 255, 255, 127, 128};
  for (size_t at = 0; at < sizeof in; at++)
    in[at / BYTES][at % BYTES] = extreme ? edges[rand() % sizeof edges] : rand() >> 8;
}

static void run(void *kernels, int build) { ((Kernel **)kernels)[build](out[0], in[0], in[1], in[2], USUAL_K, ELEMENTS); }

int main(int count, char **arguments) {
  if (count < 4) {
    fputs("usage: harness PLAIN.so NARROWED.so ROUNDS\n", stderr);
    return 2;
  }
  Kernel *kernels[] = {symbol(arguments[1], "wide"), symbol(arguments[2], "wide"),
                       dlsym(dlopen(arguments[1], RTLD_NOW), "narrow")};
  int builds = kernels[2] ? 3 : 2;
  for (int trial = 0; trial < 48; trial++) {
    fill(trial % 2 == 0);
    /* A sample times k must fit an int. */
    int k = trial < 2 ? -trial : trial % 3 ? rand() % 300 : rand() % 32768, n = trial < 4 ? ELEMENTS : rand() % ELEMENTS;
    for (int build = 0; build < builds; build++) {
      kernels[build](memset(out[build > 0], 0, BYTES), in[0], in[1], in[2], k, n);
      if (build > 0 && memcmp(out[0], out[1], BYTES)) {
        fprintf(stderr, "build %d gives other results for k = %d, n = %d\n", build, k, n);
        return 1;
      }
    }
  }
  print_times("kernel", builds, atoi(arguments[3]), run, kernels);
}
