// A switch with many values and few targets is smaller as compares. A dense one keeps its table.
// RUN: env WHITTLE_OPTIONS=whittle-variants %clang -Oz -Rpass=whittle-variants %s -o %t 2>&1 | FileCheck %s && %t
// CHECK: switches become compares; sparse goes from
// CHECK-NOT: compares; dense
// RUN: env WHITTLE_OPTIONS=whittle-variants %clang -Oz -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// IR: @sparse({{.*}} [[SPARSE:#[0-9]+]]
// IR: @dense({{.*}} [[DENSE:#[0-9]+]]
// IR: attributes [[SPARSE]] = {{.*}}"no-jump-tables"="true"
// IR-NOT: no-jump-tables
volatile int a, b, c, d;
__attribute__((noinline)) void sparse(int x) {
  switch (x) {
  case 0: a++; break;
  case 3: b--; break;
  case 5: c ^= 9; break;
  case 9: d *= 3; break;
  case 11: a = b; break;
  }
}
#define FOUR(n) case n: a += n; break; case n + 1: b -= n; break; case n + 2: c ^= n; break; case n + 3: d |= n; break;
__attribute__((noinline)) void dense(int x) { switch (x) { FOUR(1) FOUR(5) FOUR(9) FOUR(13) FOUR(17) FOUR(21) } }
int main(void) {
  for (int x = -1; x < 26; x++)
    dense(x), sparse(x);
  return a != 35 || b != -67 || c != 13 || d != 31;
}
