/* Each kernel defines `wide(d, a, b, c, k, n)`, written as people write it: in int or wider. It may also define
   `narrow`, the same with its types chosen by hand. */
#include <stdint.h>
#include <stdlib.h>

typedef uint8_t u8;
typedef int8_t s8;
typedef uint16_t u16;
typedef int16_t s16;
typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64;
typedef int64_t s64;

/* Hides a value's range from LLVM, which would otherwise drop the narrowing casts as needless. */
#define OPAQUE(type, x) ((volatile type){x})
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
