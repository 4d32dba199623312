// Immediates become pool entries when they are passed as arguments.
// RUN: %clang -Oz -w -c %s -o %t.o && clang -Oz -w -c %s -o %t.plain.o && %no_larger %t.o %t.plain.o
// RUN: %every_rewrite %clang -Oz -c %s -o %t.o && %shares %t.o
typedef int pair __attribute__((vector_size(8)));
_Noreturn void panic(void);
pair left, right;
union { pair both; int lane[2]; } last;
static inline __attribute__((always_inline)) void expect(pair got, int x, int y) {
  last.both = got;
  if (last.lane[0] != x || last.lane[1] != y) panic();
}
void self_test(void) {
  expect(left - right, 31, 47);
  expect(left ^ right, 45, 81);
  expect(left * right, 266, 1088);
  expect(left | right, 39, 82);
  expect(left % right, 3, 13);
  expect(left + right, 46, 83);
  expect(left & ~right, 32, 64);
  expect(left << right, 4864, 77);
  expect(-right, -7, -17);
  expect(right >> left, 9, 12);
  expect(~left, -39, -65);
  expect(left / right, 5, 3);
}
