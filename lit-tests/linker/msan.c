// MemorySanitizer reads noundef as part of the ABI, so functions that differ in it do not fold.
// REQUIRES: compiler-rt
// RUN: %clang -Oz -fsanitize=memory %s -o %t && %t
// RUN: %clang -Oz -Rpass=whittle-merge %s -o %t 2>&1 | FileCheck %s
// CHECK: is equal to by_
#include <stdio.h>
struct box { int v; };
long total;
__attribute__((noinline)) void take(struct box b) { __asm__ volatile("" ::: "memory"); }
__attribute__((noinline)) static void by_int(int v) { if (v > 3) puts("large"); else puts("small"); total += v; }
__attribute__((noinline)) static void by_box(struct box b) { if (b.v > 3) puts("large"); else puts("small"); total += b.v; }
int main(int argc, char **argv) {
  struct box unset, *volatile p = &unset;
  by_box((struct box){argc});
  take(*p);
  by_int(argc);
}
