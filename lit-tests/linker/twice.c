// A second run, on joined files, does not take a helper's name for its content.
// RUN: %clang -Oz -DPART=1 -emit-llvm -c %s -o %t.1.bc && %clang -Oz -DPART=2 -emit-llvm -c %s -o %t.2.bc
// RUN: llvm-link %t.1.bc %t.2.bc -o %t.bc && %clang -Oz -c %t.bc -o %t.o && %shares %t.o
// RUN: clang -DPART=3 %s %t.o -o %t && timeout 10 %t | FileCheck %s
// CHECK: -3200
#include <stdio.h>
void note(int *, int, int);
#define WORK note(p, 1000, 2000); note(p, 3000, 4000); note(p, 5000, 6000); note(p, 7000, 8000); note(p, 9000, 1100); note(p, 1200, 1300); note(p, 1400, 1500); note(p, 1400, 1500); note(p, 1600, 1700); note(p, 1800, 1900); note(p, 2100, 2200); note(p, 2300, 2400)
#if PART == 1
int one(int *p) { WORK; return 1; }
long two(int *p) { WORK; return 2; }
short three(int *p) { WORK; return 3; }
#elif PART == 2
char four(int *p) { WORK; return 4; }
#else
int one(int *);
void note(int *p, int a, int b) { *p += b - a; }
int main(void) { int sum = 0; one(&sum); printf("%d\n", sum); }
#endif
