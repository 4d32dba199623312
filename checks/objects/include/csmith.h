/* Stands in for csmith's own header on targets that have no C library here. The programs are compiled, never run. */
#include <float.h>
#include <limits.h>
#include <stdint.h>

#define STATIC static
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define FUNC_NAME(name) (safe_##name)
#define assert(condition)

int printf(const char *, ...);
int strcmp(const char *, const char *);
float fabsf(float), ldexpf(float, int);
double fabs(double), ldexp(double, int);

#include "safe_math.h"

extern uint32_t crc32_context;
void platform_main_begin(void), platform_main_end(uint32_t, int);
void crc32_gentab(void), transparent_crc(uint64_t, const char *, int);
