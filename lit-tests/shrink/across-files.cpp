// The helper of inline functions gets the same name in every file, with or without debug info, so the linker keeps one.
// RUN: %clang -Oz -DENTRY=left -c %s -o %t.left.o
// RUN: %clang -Oz -DENTRY=right -g -c %s -o %t.right.o
// RUN: llvm-nm %t.left.o %t.right.o | grep -F .shared. | sort | uniq -c | FileCheck %s
// RUN: clang %s %t.left.o %t.right.o -o %t && %t
// CHECK: {{^ *}}2 {{.*}} W _Z3onePi.shared.{{[0-9a-f]+$}}

// With one plain user it stays in its file.
// RUN: %clang -Oz -DENTRY=left -DLAST= -c %s -o %t.o && llvm-nm %t.o | FileCheck %s --check-prefix=LOCAL
// LOCAL: t {{.*}}.outlined

void note(int *, int, int) noexcept;

#ifdef ENTRY
#ifndef LAST
#define LAST inline
#endif
#define WORK(p) \
  note(p, 1000, 2000); note(p, 3000, 4000); note(p, 5000, 6000); note(p, 7000, 8000); note(p, 9000, 1100); \
  note(p, 1200, 1300); note(p, 1400, 1500); note(p, 1600, 1700); note(p, 1800, 1900); note(p, 2000, 2100); \
  note(p, 2200, 2300); note(p, 2400, 2500); note(p, 2600, 2700); note(p, 2800, 2900); note(p, 3000, 3100)

__attribute__((noinline)) inline int one(int *p) { WORK(p); return *p; }
__attribute__((noinline)) inline long two(int *p) { WORK(p); return *p + 1; }
__attribute__((noinline)) inline char four(int *p) { WORK(p); return *p + 3; }
__attribute__((noinline)) LAST short three(int *p) { WORK(p); return *p + 2; }

int ENTRY(int *p) { return one(p) + two(p) + three(p) + four(p); }
#else
int left(int *), right(int *);
void note(int *p, int a, int b) noexcept { *p += b - a; }

int main() {
  int a = 0, b = 0;
  return left(&a) != right(&b) || a != 4 * -2900;
}
#endif
