// Inlining lets a slot become a register, with the debug records that track its stores. The code is the same without them.
// RUN: env WHITTLE_OPTIONS='whittle-shrink<effort=max>' %clang -Oz -g -Rpass=whittle-inline %s -o %t 2>&1 | FileCheck %s && %t
// RUN: env WHITTLE_OPTIONS='whittle-shrink<effort=max>' %clang -Oz %s -o %t.bare
// RUN: llvm-objcopy -O binary -j .text %t %t.1 && llvm-objcopy -O binary -j .text %t.bare %t.2 && cmp %t.1 %t.2
// CHECK: pick is inlined
volatile int port = 5;

static void pick(int x, int *out) {
  if (x > 3) *out = port * x + port; else if (x) *out = port - x * port; else port = port + 2;
}

int main(void) {
  int first = 1, second = 2;
  pick(port, &first);
  pick(0, &second);
  return first != 30 || second != 2;
}
