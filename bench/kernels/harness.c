/* Usage: harness PLAIN.so NARROWED.so [ROUNDS]
   Checks that two builds of a kernel agree, and prints the least time of each in nanoseconds. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef void Kernel(void *d, const void *a, const void *b, const void *c, int k, int n);

/* The odd size keeps the arrays from sharing cache sets. */
enum { ELEMENTS = 2048, BYTES = 8 * ELEMENTS + 832, CALLS = 8 };
static _Alignas(64) uint8_t in[3][BYTES], out[2][BYTES];

static Kernel *load(const char *path) {
  void *library = dlopen(path, RTLD_NOW), *kernel = library ? dlsym(library, "wide") : NULL;
  if (!kernel) {
    fprintf(stderr, "%s\n", dlerror());
    exit(2);
  }
  return (Kernel *)kernel;
}

static void fill(int extreme) {
  static const uint8_t edges[] = {0, 0, 255, 255, 127, 128};
  for (size_t at = 0; at < sizeof in; at++)
    in[at / BYTES][at % BYTES] = extreme ? edges[rand() % sizeof edges] : rand() >> 8;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(int count, char **arguments) {
  if (count < 3) {
    fputs("usage: harness PLAIN.so NARROWED.so [ROUNDS]\n", stderr);
    return 2;
  }
  Kernel *kernels[] = {load(arguments[1]), load(arguments[2])};
  for (int trial = 0; trial < 24; trial++) {
    fill(trial % 2 == 0);
    int k = trial < 2 ? -trial : trial % 3 ? rand() : rand() % 256, n = trial < 4 ? ELEMENTS : rand() % ELEMENTS;
    for (int build = 0; build < 2; build++)
      kernels[build](memset(out[build], 0, BYTES), in[0], in[1], in[2], k, n);
    if (memcmp(out[0], out[1], BYTES)) {
      fprintf(stderr, "%s gives other results for k = %d, n = %d\n", arguments[2], k, n);
      return 1;
    }
  }

  double least[] = {1e18, 1e18};
  for (int round = 0, rounds = count > 3 ? atoi(arguments[3]) : 1; round < 2 * rounds; round++) {
    double start = now();
    for (int call = 0; call < CALLS; call++)
      kernels[round % 2](out[0], in[0], in[1], in[2], 100, ELEMENTS);
    double taken = (now() - start) / CALLS;
    least[round % 2] = taken < least[round % 2] ? taken : least[round % 2];
  }
  printf("%.1f %.1f\n", least[0], least[1]);
}
