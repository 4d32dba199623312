// The code is the same with and without -g, and from run to run. A backtrace passes through a helper to the right line.
// RUN: %clang -Oz -c %s -o %t.plain.o && %clang -Oz -c %s -o %t.again.o && cmp %t.plain.o %t.again.o
// RUN: %clang -Oz -g -c %s -o %t.debug.o && llvm-dwarfdump --verify %t.debug.o
// RUN: llvm-objdump -dr %t.plain.o | tail -n +3 > %t.plain && llvm-objdump -dr %t.debug.o | tail -n +3 | diff %t.plain -
// RUN: clang %t.debug.o -o %t
// RUN: gdb -nx -batch -ex 'break note' -ex run -ex backtrace %t | FileCheck %s

// CHECK: #0 {{.*}}note (
// CHECK: #1 {{.*}}.outlined

#define KEEP __attribute__((noinline))
#define WORK(p) \
  note(p, 1000, 2000); note(p, 3000, 4000); note(p, 5000, 6000); note(p, 7000, 8000); note(p, 9000, 1100); \
  note(p, 1200, 1300); note(p, 1400, 1500)

__attribute__((weak)) void note(int *p, int a, int b) { *p += b - a; }

KEEP long first(int *p) { WORK(p); return *p; }
KEEP short second(int *p) { WORK(p); return *p + 1; }
KEEP int third(int *p) {
  // CHECK: #2 {{.*}} third ({{.*}}debug-info.c:[[#@LINE+1]]
  WORK(p);
  return *p * 5;
}

int main(void) {
  int sum = 0;
  // CHECK: #3 {{.*}} main ({{.*}}debug-info.c:[[#@LINE+1]]
  return third(&sum) == 0;
}
