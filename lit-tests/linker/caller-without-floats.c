// A caller with no float registers cannot pass the double that the shared body takes, so it calls a thunk.
// RUN: %clang -Oz %s -o %t && %shares %t && %t | FileCheck %s
// CHECK: 38 2 1399
#include <stdio.h>
double acc;
__attribute__((noinline)) void note(int v) { acc += v; }
#define BODY(K) { note(n); note(n * 3); note(n ^ 77); note(n + 9); note(n >> 1); note(n * n); note(n - 5); note(n | 64); acc = acc * K + K; note(n & 3); acc *= K; return acc; }
__attribute__((noinline)) static int half(int n) BODY(0.5)
__attribute__((noinline)) static int triple(int n) BODY(3.0)
__attribute__((noinline)) static int tenth(int n) BODY(0.1)
__attribute__((noinline, target("general-regs-only"))) int integer_only(int n) { return triple(n) + 1; }
int main(int argc, char **argv) {
  int a = half(argc), b = tenth(argc), c = integer_only(argc);
  printf("%d %d %d\n", a, b, c);
}
