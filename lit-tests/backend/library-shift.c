// A shift by a parameter would call __aeabi_llsl, in flash, from code that must run in RAM.
// RUN: %clang --target=thumbv7m-none-eabi -Oz -ffreestanding -c %s -o %t.o && %shares %t.o
// RUN: llvm-nm -u %t.o | not grep -v unwind
#include <stdint.h>
#define RAM __attribute__((section(".ramfunc"),noinline))
typedef volatile struct { uint32_t key, cr, sr, addr, lo, hi; } flash_t;
#define BODY(F) \
  F->key = 0x45670123; F->key = 0xCDEF89AB; while (F->sr & 0x10000) {} F->sr = 0xC3FA; F->cr |= 1; \
  F->addr = addr; F->lo = (uint32_t)w; F->hi = (uint32_t)(w >> 32); while (F->sr & 0x10000) {} \
  uint32_t e = F->sr & 0xC3FA; F->cr &= ~1u; F->cr |= 0x80000000u; return e ? -(int)e : 0;
/* one routine per lane of a 64-bit flash word */
#define PROG(N) RAM int prog##N(flash_t *f, uint32_t addr, uint64_t v) { uint64_t w = ~(v << N); BODY(f) }
PROG(8) PROG(16) PROG(24) PROG(40)
