// Five million tail calls would overflow the stack if they kept their frames.
// Here the helper would return i1 without zeroext.
// RUN: %clang -Oz %s -o %t && %shares %t && %t
#include <stdio.h>
long total;
__attribute__((noinline)) void note(long v) { total += v; }
_Bool next(long n);
#define WORK note(n); note(n * 3); note(n ^ 77); note(n + 9); note(n >> 1); note(n * n); note(n - 5); note(n | 64); note(n & 3); note(n * 11); note(n + 1000); note(n ^ 12345); note(n << 4); note(~n); note(-n);
__attribute__((noinline)) _Bool step(long n) { WORK return next(n - 1); }
__attribute__((noinline)) void other(long n) { WORK if (next(n - 1)) puts("odd"); }
__attribute__((noinline)) _Bool next(long n) { if (n <= 0) return total & 1; return step(n); }
int main(void) { printf("%d\n", next(5000000)); }
