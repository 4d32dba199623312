// A long caller of merged functions only passes one more argument, so the trial leaves it out. A short one is compiled.
// RUN: env WHITTLE_LOG=whittle::size::measure=debug WHITTLE_OPTIONS=no-whittle-outline,no-whittle-frames,no-whittle-reroll \
// RUN:   %clang -Oz -DTURNS=HUNDRED %s -o %t 2>&1 | FileCheck %s --check-prefix=LONG && %t
// RUN: env WHITTLE_LOG=whittle::size::measure=debug WHITTLE_OPTIONS=no-whittle-outline,no-whittle-frames,no-whittle-reroll \
// RUN:   %clang -Oz -DTURNS=TEN %s -o %t 2>&1 | FileCheck %s --check-prefix=SHORT && %t
//
// The estimate for i686 borrows another target's weights, so there every caller is compiled.
// RUN: env WHITTLE_LOG=whittle::size::measure=debug WHITTLE_OPTIONS=no-whittle-outline,no-whittle-frames,no-whittle-reroll \
// RUN:   %clang --target=i686-linux-gnu -Oz -DTURNS=HUNDRED -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=SHORT
//
// LONG: ] 2 functions
// LONG-NEXT: ] 2 functions
// SHORT: ] 4 functions
// SHORT-NEXT: ] 3 functions
#define TEN(x) x x x x x x x x x x
#define HUNDRED(x) TEN(TEN(x))
volatile int port;
#define WORK(name, k) __attribute__((noinline)) static int name(int x) { TEN(TEN(port = x++;)) return x * k; }
WORK(thrice, 333)
WORK(fivefold, 555)

int main(void) {
  TURNS(port = port + 1;)
  port = 1;
  int first = thrice(port);
  return first != 101 * 333 || fivefold(port) != 200 * 555;
}
