// A function that sets up the canary must not run in a frame that checks it.
// RUN: %clang -Oz -fstack-protector-strong %s -o %t && %t | FileCheck %s
// CHECK: 328
// Without canaries the two have one body.
// RUN: %clang -Oz -fno-stack-protector %s -o %t && grep -qaF .merged %t
#include <stdio.h>
long total;
__attribute__((noinline)) void fill(char *b, long v) { b[0] = v; total += v; }
__attribute__((noinline)) void reseed(void) { __asm__ volatile("xorq $0x5500, %%fs:0x28" ::: "memory"); }
__attribute__((noinline)) void idle(void) { __asm__ volatile("" ::: "memory"); }
#define WORK(f) { char b[32]; fill(b, n); fill(b, n * 3); fill(b, n ^ 77); fill(b, n + 9); fill(b, n >> 1); f(); fill(b, n * n); fill(b, n - 5); fill(b, n | 64); fill(b, n & 3); fill(b, n * 11); }
__attribute__((noinline, no_stack_protector)) void set_up_canary(long n) WORK(reseed)
__attribute__((noinline)) void ordinary(long n) WORK(idle)
__attribute__((no_stack_protector)) int main(int argc, char **argv) { set_up_canary(argc); ordinary(argc); printf("%ld\n", total); }
