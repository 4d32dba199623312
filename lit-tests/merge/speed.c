// A guard in the loop of a function that is called from loops costs more time than its bytes are worth.
// RUN: clang -Oz -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=whittle-merge -S %t.ll | FileCheck %s --check-prefixes=CHECK,SPEED
// RUN: %opt -passes='whittle-merge<no-speed>' -S %t.ll | FileCheck %s --check-prefixes=CHECK,SIZE
// RUN: %runs whittle-merge %t.ll
// RUN: %runs 'whittle-merge<no-speed>' %t.ll

volatile int port[16];

#define WALK(name, type, step)                                                       \
  __attribute__((noinline)) static type name(int n) {                                \
    for (int i = 0; i < n; i++) {                                                    \
      port[0] += 1000; port[1] = port[9] ^ 2000; port[2] += 3000; port[7] -= 5000;   \
      step;                                                                          \
      port[3] = port[8] * 4001; port[10] |= 6000; port[11] &= 7000; port[12] += 8000; \
      step;                                                                          \
      port[13] -= 9000; port[14] = port[15] * 1001;                                  \
    }                                                                                \
    return port[4];                                                                  \
  }

WALK(rare_add, int, port[4] += 2)
WALK(rare_copy, int, port[5] = 1)
WALK(busy_add, long, port[4] += 2)
WALK(busy_copy, long, port[5] = 1)

// CHECK-LABEL: define {{.*}} @main(
// CHECK-COUNT-2: call {{.*}}i32 @{{[^ (]*}}.merged
// SPEED-DAG: call {{.*}} @busy_add
// SPEED-DAG: call {{.*}} @busy_copy
// SIZE-COUNT-2: call {{.*}}i64 @{{[^ (]*}}.merged
int main(void) {
  int sum = rare_add(port[6] + 1) + rare_copy(port[6] + 1);
  for (int i = 0; i < 2 + port[6]; i++)
    for (int j = 0; j < 2 + port[6]; j++) sum += busy_add(j) + busy_copy(i);
  return sum != 72;
}
