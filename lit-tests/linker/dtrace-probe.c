// The linker patches calls of probes, and would turn a load of their address into a nop.
// RUN: env WHITTLE_OPTIONS='whittle-shrink<sections=joined>' %clang --target=arm64-apple-macos13 -Oz -c %s -o %t.o
// RUN: %shares %t.o
// RUN: llvm-objdump -r %t.o | grep __dtrace | not grep -v BRANCH26
extern void __dtrace_probe$pump$start$v1$696e74(int), __dtrace_probe$pump$stop$v1$696e74(int);
extern void __dtrace_probe$pump$fill$v1$696e74(int), __dtrace_probe$pump$drain$v1$696e74(int);
void note(int, int);
#define STEP(name) int pump_##name(int *out, int n) { \
  int sum = 0; \
  for (int i = 0; i < n; i++) { int v = out[i]; out[i] = v * 7 + (sum >> 3); sum += v ^ i; if (sum > 9000) { note(sum, i); sum /= 3; } } \
  __dtrace_probe$pump$##name##$v1$696e74(sum); note(sum, n); return sum * 5 + out[0]; }
STEP(start) STEP(stop) STEP(fill) STEP(drain)
