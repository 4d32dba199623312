// Arms that differ in a constant share one tail by default, with no new function, and the same with debug info.
// RUN: %clang --target=thumbv7em-none-eabi -Oz -Rpass=whittle-tails -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: 5 blocks share their last 5 instructions; lower goes from {{[0-9]+}} to {{[0-9]+}} bytes
// RUN: not %shares %t.o
// RUN: clang --target=thumbv7em-none-eabi -Oz -c %s -o %t.plain.o && %no_larger %t.o %t.plain.o 74
// RUN: %clang --target=thumbv7em-none-eabi -Oz -g -c %s -o %t.g.o && %no_larger %t.g.o %t.o && %no_larger %t.o %t.g.o
void emit2(int op, void *a, void *b), emit3(int op, void *a, void *b, long k); void *temp(void *), release(void *);
void lower(void *dst, void *src, long mask) {
  switch (mask) {
  case 0x1: emit2(21, temp(dst), temp(src)); release(dst); break;
  case 0xff: emit2(34, temp(dst), temp(src)); release(dst); break;
  case 0xffff: emit2(47, temp(dst), temp(src)); release(dst); break;
  case 0xffffff: emit2(52, temp(dst), temp(src)); release(dst); break;
  case 0x7fffffff: emit2(69, temp(dst), temp(src)); release(dst); break;
  default: emit3(80, dst, src, mask);
  }
}
