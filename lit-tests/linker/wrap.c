// The thunk of read_b does not reach read_a by its public name, so wrapping one leaves the other alone.
// RUN: %clang -Oz -DLIB -c %s -o %t.o -Rpass=whittle-merge 2>&1 | FileCheck %s --check-prefix=REMARK
// REMARK: read_b is equal to read_a, and folds into it
// RUN: clang -fuse-ld=lld -Wl,--wrap=read_a %s %t.o -o %t && %t | FileCheck %s
// RUN: clang -Wl,--wrap=read_a %s %t.o -o %t && %t | FileCheck %s
// CHECK: -1 5
#include <stdio.h>
#ifdef LIB
void note(int);
#define WORK { note(n); note(n * 3); note(n ^ 77); note(n + 9); note(n >> 1); note(n * n); note(n - 5); note(n | 64); note(n & 3); note(n * 11); note(n + 1000); note(n ^ 12345); note(n << 4); note(~n); note(-n); note(n + 2); note(n + 3); note(n * 7); note(n + 2000); note(n + 3000); note(n + 4000); note(n + 5000); note(n + 6000); note(n + 7000); note(n + 8000); note(n + 9000); note(n + 10000); note(n + 11000); return n; }
int read_a(int n) WORK
int read_b(int n) WORK
#else
int read_a(int), read_b(int);
void note(int n) {}
int __wrap_read_a(int n) { return -1; }
int main(void) { printf("%d %d\n", read_a(5), read_b(5)); }
#endif
