// One narrow division is worth compiling a short function twice more, but not a very long one.
// RUN: %clang --target=thumbv7m-none-eabi -Oz -Rpass-missed=whittle-narrow -S -emit-llvm %s -o %t.ll 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t.ll
// REMARK: lengthy stays as it was: too little of it narrows to be worth a trial
// CHECK-LABEL: @brief(
// CHECK-NOT: {{phi|urem}} i64
// CHECK-LABEL: @lengthy(
// CHECK: urem i64
extern volatile int port;
#define TEN(x) x x x x x x x x x x
#define GCD \
  unsigned long long a = x, b = y; \
  while (b) { unsigned long long rest = a % b; a = b; b = rest; } \
  return a

unsigned brief(unsigned x, unsigned y) { GCD; }
unsigned lengthy(unsigned x, unsigned y) { TEN(TEN(TEN(port = port;))) GCD; }
