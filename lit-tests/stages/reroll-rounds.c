// A hash's rounds, as macros unroll them and the optimizer regroups them, become a loop that gives the same result.
// RUN: clang -Oz %s -o %t.plain && %t.plain > %t.expected
// RUN: env WHITTLE_OPTIONS='whittle-shrink<effort=max>' %clang -Oz -g %s -o %t && %t | diff - %t.expected
// RUN: env WHITTLE_OPTIONS='whittle-shrink<effort=max>' %clang --target=armv7a-linux-gnueabihf -mthumb -Oz -Rpass=whittle-reroll -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: {{[7-9]|1[0-6]}} repeats of {{[0-9]+}} instructions become a loop; compress goes from
// RUN: clang --target=armv7a-linux-gnueabihf -mthumb -Oz -c %s -o %t.plain.o && %no_larger %t.o %t.plain.o 66
// On bare metal this file's code may be in RAM, so it comes to read no table.
// RUN: env WHITTLE_OPTIONS='whittle-shrink<effort=max>' %clang --target=thumbv7m-none-eabi -Oz -S %s -o - | not grep compress.table
int printf(const char *, ...);
#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))
#define ROUND(a, b, c, d, i, k) a += ((b & c) ^ (~b & d)) + words[i] + k, a = ROTATE(a, 7) + b;
#define FOUR(i, k0, k1, k2, k3) \
  ROUND(a, b, c, d, i, k0) ROUND(d, a, b, c, i + 5, k1) ROUND(c, d, a, b, i + 2, k2) ROUND(b, c, d, a, i + 7, k3)
__attribute__((noinline)) void compress(unsigned *state, const unsigned *words) {
  unsigned a = state[0], b = state[1], c = state[2], d = state[3];
  FOUR(0, 0x1b873593, 0xcc9e2d51, 0x85ebca6b, 0xc2b2ae35)
  FOUR(4, 0x27d4eb2f, 0x165667b1, 0x9e3779b1, 0x7feb352d)
  FOUR(8, 0x846ca68b, 0x21f0aaad, 0xd35a2d97, 0x735a2d97)
  FOUR(1, 0xed5ad4bb, 0xac4c1b51, 0x31848bab, 0x45d9f3b1)
  state[0] += a, state[1] ^= b, state[2] -= c, state[3] += d;
}
unsigned state[4] = {1, 2, 3, 4}, words[16];
int main(void) {
  for (int i = 0; i < 16; i++)
    words[i] = state[i & 3], compress(state, words), printf("%x\n", state[i & 3]);
}
