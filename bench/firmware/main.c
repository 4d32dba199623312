// Runs each stage, and prints "ok".
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"
#include "driver.h"

enum { GUARD_WORDS = 64 };

// The bottom of the stack.
extern char bss_end[];

__attribute__((noinline)) void check(bool holds, const char *file, int line) {
  if (!holds) {
    printf("%s:%d: a check failed\n", file, line);
    exit(1);
  }
}

uint32_t next_random(void) {
  static unsigned state = 1;
  return rand_r(&state);
}

// Functions that differ in little but their callees, of which one may be undefined.
#define DEFINE_STAGE(name, pattern)                                                                                    \
  __attribute__((noinline)) void run_##name(void) {                                                                    \
    volatile uint32_t *guard = (uint32_t *)(((uintptr_t)bss_end + 3) & ~3u);                                           \
    for (uint32_t at = 0; at < GUARD_WORDS; at++)                                                                      \
      guard[at] = pattern ^ at;                                                                                        \
    uint32_t start = clock_milliseconds();                                                                             \
    prepare_##name();                                                                                                  \
    check_##name();                                                                                                    \
    clock_await_tick();                                                                                                \
    CHECK(clock_milliseconds() > start);                                                                               \
    for (uint32_t at = 0; at < GUARD_WORDS; at++)                                                                      \
      CHECK(guard[at] == (pattern ^ at));                                                                              \
  }

DEFINE_STAGE(storage, 0x51515151)
DEFINE_STAGE(crypto, 0x62626262)
DEFINE_STAGE(tls, 0x73737373)

int main(void) {
  clock_start();
  run_storage();
  run_crypto();
  run_tls();
  puts("ok");
  return 0;
}
