// A frame pointer makes the unwind table of a function with many pushes smaller, and the program still unwinds.
// RUN: %clang -Oz -fexceptions -Rpass=whittle-frames -Rpass-missed=whittle-frames -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=remark
// RUN: clang -Oz -fexceptions -c %s -o %t.plain.o && %no_larger %t.o %t.plain.o 92
// RUN: clang %t.o -o %t && %t
// Without unwind tables there is nothing to gain, and the stage can be turned off.
// RUN: %clang -Oz -fno-asynchronous-unwind-tables -Rpass=whittle-frames -c %s -o %t.o 2>&1 | count 0
// RUN: env WHITTLE_OPTIONS=no-whittle-frames %clang -Oz -Rpass=whittle-frames -c %s -o %t.o 2>&1 | count 0
int backtrace(void **, int);
void *frames[16];
int deepest, total;
__attribute__((noinline)) int note(int a, int b, int c) { return total += a * b + c, deepest = backtrace(frames, 16); }

// CHECK-DAG: remark: busy gets a frame pointer
__attribute__((noinline)) int busy(int a, int b, int c, int d) {
  note(2, a, 3), note(b, 5, 7), note(11, 13, c), note(17, d, 19), note(23, a + b, 29), note(31, 37, c - d);
  return a * b * c * d;
}

// CHECK-DAG: remark: no frame pointer is added: its assembly or one of its calls may need the register
int assembly(int a, int b, int c, int d) {
  note(a, 2, 3), note(5, b, 7), note(11, c, 13), note(d, 17, 19), note(23, 29, a ^ b), note(c | d, 31, 37);
  __asm__ volatile("xor %%ebp, %%ebp" ::: "rbp");
  return a + b + c + d;
}

int main(void) {
  int own = backtrace(frames, 16);
  return busy(1, 2, 3, 4) != 24 || total != 1499 || deepest < own + 1;
}
