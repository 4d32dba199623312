// A function that loops reach through a pointer runs as often as one that they call by name, so its code stays.
// RUN: clang -Oz -S -emit-llvm %s -o %t.hot.ll && clang -Oz -S -emit-llvm -DONCE %s -o %t.once.ll
// RUN: %opt -passes=whittle-outline -S %t.hot.ll | FileCheck %s --check-prefixes=CHECK,HOT
// RUN: %opt -passes=whittle-outline -S %t.once.ll | FileCheck %s --check-prefixes=CHECK,ONCE
// RUN: %runs whittle-outline %t.once.ll

volatile int port[16];

#define PULSE port[0] += 1000; port[1] = port[9] ^ 2000; port[2] += 3000; port[3] = port[8] * 4001; port[4] -= 5000
#define RARE(n, tail) __attribute__((noinline)) void rare##n(void) { PULSE; tail; }

RARE(1, port[4] = 1) RARE(2, port[5]++) RARE(3, port[6] /= 3) RARE(4, port[7] |= port[1])
RARE(5, while (port[10])) RARE(6, port[11] = port[12] < 7) RARE(7, if (port[13]) port[14] = 0) RARE(8, port[15] >>= 1)

// CHECK-LABEL: define {{.*}} @pointee(
// HOT-NOT: .outlined
// ONCE: call {{.*}}.outlined
// CHECK: ret void
static void pointee(int value) {
  PULSE;
  port[5] = value;
}

void (*volatile hook)(int) = pointee;

int main(void) {
  rare1(), rare2(), rare3(), rare4(), rare5(), rare6(), rare7(), rare8();
#ifndef ONCE
  for (int i = 0; i < 1 + port[10]; i++)
    for (int j = 0; j < 1 + port[10]; j++)
      for (int k = 0; k < 1 + port[10]; k++)
#endif
        hook(7);
  return port[0] != 9000;
}
