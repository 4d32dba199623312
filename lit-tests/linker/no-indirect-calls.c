// Copies that differ in a callee of this file share code through a pointer, unless every call must stay direct.
// RUN: %clang -Oz -S -emit-llvm %s -o - | FileCheck %s --check-prefix=POINTER
// POINTER: call {{.*}}void %{{[0-9]+}}(

// RUN: env WHITTLE_OPTIONS='whittle-shrink<no-indirect-calls>' %clang -Oz -S -emit-llvm %s -o %t.ll
// RUN: %shares %t.ll && not grep -E 'call .*void %[0-9]+\(' %t.ll && lli %t.ll

long total;
#define KEEP __attribute__((noinline))
KEEP static void note(long v) { total += v; }
KEEP static void twice(long v) { total += 2 * v; }
KEEP static void less(long v) { total -= v; }
KEEP static void mixed(long v) { total ^= v; }

#define STEPS(k) note(n + k); note(n * 3 + k); note(n ^ (77 + k)); note(n * n - k); note(n | k);
#define WORK(f) { STEPS(1) f(n); STEPS(2) f(n + 1); STEPS(3) f(n + 2); }
KEEP void a(long n) WORK(twice)
KEEP void b(long n) WORK(less)
KEEP void c(long n) WORK(mixed)

int main(void) {
  volatile long n = 5;
  a(n), b(n), c(n);
  return total != 1204;
}
