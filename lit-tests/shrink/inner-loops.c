// At -Os no call enters an inner loop. At -Oz one may.
// RUN: %clang -Os -fno-vectorize -fno-slp-vectorize -S -emit-llvm %s -o - | FileCheck %s --check-prefix=SPEED
// RUN: %clang -Oz -S -emit-llvm %s -o - | FileCheck %s --check-prefix=SIZE

// SPEED-NOT: @{{[^ (]*\.(outlined|merged)}}
// SIZE: call {{.*}} @{{[^ (]*}}.outlined

extern volatile int port[16];

#define PULSE \
  port[0] = 1000; port[1] = port[9] ^ 2000; port[2] += 3000; port[3] = port[8] * 4001; port[4] |= 5000; \
  port[5] = port[7] - 6000; port[6] &= 7000; port[10] = port[11] / 77; port[12] = port[13] << 3

int up(int n) { for (int i = 0; i < n; i++) { PULSE; } return n; }
long until(long *p) { while (*p++) { PULSE; } return *p; }
float halve(float f) { for (; f > 1; f /= 2) { PULSE; } return f; }
