// Code that is likely to run often must save more. The same statements are shared where they run seldom, and stay in the
// loops of a function that is itself called from loops.
// RUN: clang -Oz -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=whittle-outline -S %t.ll | FileCheck %s --check-prefixes=CHECK,SPEED
// RUN: %opt -passes='whittle-outline<no-speed>' -S %t.ll | FileCheck %s --check-prefixes=CHECK,SIZE
// RUN: %runs whittle-outline %t.ll

volatile int port[16];

#define PULSE port[0] += 1000; port[1] = port[9] ^ 2000; port[2] += 3000; port[3] = port[8] * 4001; port[4] -= 5000
#define ONCE(n, tail) __attribute__((noinline)) void once##n(void) { PULSE; tail; }

// CHECK-LABEL: define {{.*}} @once1(
// CHECK: call {{.*}} @{{[^ (]*\.(outlined|merged)}}
ONCE(1, port[4] = 1) ONCE(2, port[5]++) ONCE(3, port[6] /= 3) ONCE(4, port[7] |= port[1])
ONCE(5, while (port[10])) ONCE(6, port[11] = port[12] < 7) ONCE(7, if (port[13]) port[14] = 0) ONCE(8, port[15] >>= 1)

// CHECK-LABEL: define {{.*}} @unlikely(
// CHECK: call {{.*}} @{{[^ (]*}}.outlined
__attribute__((noinline)) void unlikely(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      if (__builtin_expect(port[10], 0)) { PULSE; once2(); }
}

// CHECK-LABEL: define {{.*}} @often(
// SPEED-NOT: @{{[^ (]*\.(outlined|merged)}}
// SIZE: call {{.*}} @{{[^ (]*}}.outlined
// CHECK: ret void
__attribute__((noinline)) void often(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) { PULSE; }
}

int main(void) {
  once1(), once2(), once3(), once4(), once5(), once6(), once7(), once8();
  for (int i = 0; i < 2 + port[10]; i++)
    for (int j = 0; j < 3 + port[10]; j++) often(4), unlikely(3);
  return port[0] != 44000;
}
