// Five million tail calls would overflow the stack if they kept their frames.
// Here a select would land between the call and the return.
// RUN: %clang -Oz %s -o %t && %shares %t && %t
#include <stdio.h>
long total;
__attribute__((noinline)) void note(long v) { total += v; }
long next(long n);
#define WORK note(n); note(n * 3); note(n ^ 77); note(n + 9); note(n >> 1); note(n * n); note(n - 5); note(n | 64); note(n & 3); note(n * 11); note(n + 1000); note(n ^ 12345); note(n << 4); note(~n); note(-n);
__attribute__((noinline)) long step(long n) { WORK return next(n - 1); }
__attribute__((noinline)) long other(long n) { WORK return next(n - 1) + 1; }
__attribute__((noinline)) long next(long n) { return n <= 0 ? total : step(n); }
int main(void) { printf("%ld\n", next(5000000)); }
