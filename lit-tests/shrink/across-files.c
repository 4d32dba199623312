// Helpers with the same code get the same name in every file, with or without debug info, so the linker keeps one.
// RUN: %clang -Oz -DPREFIX=left -c %s -o %t.left.o
// RUN: %clang -Oz -DPREFIX=right -g -c %s -o %t.right.o
// RUN: llvm-nm %t.left.o %t.right.o | grep ' W whittle' | sort | uniq -c | FileCheck %s
// RUN: clang -DPREFIX=own -DMAIN %s %t.left.o %t.right.o -o %t && %t
// CHECK: {{^ *}}2 {{.*}} W whittle.

void note(int *, int, int);

#define JOIN(a, b) a##b
#define NAME(a, b) JOIN(a, b)
#define WORK(p) \
  note(p, 1000, 2000); note(p, 3000, 4000); note(p, 5000, 6000); note(p, 7000, 8000); note(p, 9000, 1100); \
  note(p, 1200, 1300); note(p, 1400, 1500)

int NAME(PREFIX, _one)(int *p) { WORK(p); return 1; }
long NAME(PREFIX, _two)(int *p) { WORK(p); return 2; }
short NAME(PREFIX, _three)(int *p) { WORK(p); return 3; }

#ifdef MAIN
int left_one(int *);
void note(int *p, int a, int b) { *p += b - a; }
int main(void) {
  int sum = 0;
  return left_one(&sum) != 1 || sum != -3700;
}
#endif
