// What the drivers share. Each is run as `driver DRIVERS_DIR SOURCE_DIR` in an empty folder, and prints "ok".
#ifndef CHECK_H
#define CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                                               \
  do {                                                                                                                 \
    if (!(condition)) {                                                                                                \
      fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                                          \
      exit(1);                                                                                                         \
    }                                                                                                                  \
  } while (0)

// The same sequence on every target, unlike rand().
static inline uint32_t next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (uint32_t)(state >> 33);
}

// The result is valid until the next call.
static inline const char *join_path(const char *dir, const char *name) {
  static char path[4096];
  CHECK(snprintf(path, sizeof path, "%s/%s", dir, name) < (int)sizeof path);
  return path;
}

#endif
