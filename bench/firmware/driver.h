// What the driver's files share. A check that fails ends the program.
#ifndef DRIVER_H
#define DRIVER_H

#include <stdbool.h>
#include <stdint.h>

// One call, since a branch and a message at each check would be repeats that flatter the plugin.
#define CHECK(condition) check(condition, __FILE_NAME__, __LINE__)
void check(bool holds, const char *file, int line);

// The same sequence in every run.
uint32_t next_random(void);

void check_storage(void);
void check_crypto(void);
void check_tls(void);

// Hooks that a board may define. Arm's linkers turn a call of an undefined one into a no-op.
__attribute__((weak)) void prepare_storage(void), prepare_crypto(void), prepare_tls(void);

#endif
