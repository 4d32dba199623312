// The interpreter prints what machine code does, before and after optimization.
// RUN: clang %s -o %t -lm && %t > %t.expected
// RUN: clang -O0 -S -emit-llvm %s -o %t.ll && check-interpret run %t.ll > %t.out && diff %t.expected %t.out
// RUN: clang -O3 -g -S -emit-llvm %s -o %t.ll && check-interpret run %t.ll > %t.out && diff %t.expected %t.out

// RUN: clang -S -emit-llvm -DADDRESS %s -o %t.ll && not check-interpret run %t.ll | FileCheck %s
// CHECK: its result depends on an address

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

typedef int Lanes __attribute__((vector_size(16)));
struct Large { long a, b, c; };
struct Fields { unsigned low : 3; signed high : 9; };

double reals[] = {0.0, -1.5, 1e-5, 123456789.125, 0.1, 1e100, INFINITY};
char words[] = "  -0x1fz 12.5e1x Hello, World";
int numbers[37];
jmp_buf escape;

OPAQUE void say(const char *format, ...) {
  char text[24];
  va_list list;
  va_start(list, format);
  int length = vsnprintf(text, sizeof text, format, list);
  va_end(list);
  printf("%d %s\n", length, text);
}

OPAQUE double sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = va_arg(list, struct Large).c;
  while (count--)
    total += va_arg(list, int) * 2, total += va_arg(list, double);
  va_end(list);
  return total;
}

OPAQUE void dive(int depth) { depth ? dive(depth - 1) : longjmp(escape, 7); }
OPAQUE long consume(struct Large large) { return large.a += large.b; }
OPAQUE Lanes mix(Lanes a, Lanes b) { return __builtin_shufflevector(a * b, a > b, 5, 0, 7, 2); }
int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
void last(void) { puts("last"); }
__attribute__((constructor)) void first(void) { fputs("first\n", stdout); }

OPAQUE int threaded(int count) {
  static void *labels[] = {&&again, &&done};
  int squares[count], total = 0, at = 0;
again:
  total += squares[at] = at * at;
  goto *labels[++at == count];
done:
  return total + squares[count - 1];
}

int main(void) {
#ifdef ADDRESS
  printf("%p\n", (void *)numbers);
#endif
  atexit(last);
  for (int at = 0; at < 7; at++) {
    double x = reals[at];
    int exponent;
    printf("%f %+.2e %g %#.3g %012.3f %-8.0f| %.14g\n", x, x, x, x, x, x, x);
    printf("%g %g %g %g\n", sqrt(fabs(x)), floor(x), ldexp(x, at), at < 6 ? frexp(x, &exponent) * exponent : 0);
  }
  printf("%5d|%-5d|%05d|%+d|%#x|%#o|%.3u|%hhd|%lld|%*c|%.3s|%%\n", 1, 2, -3, 4, 255, 8, 7, (char)200, 1LL << 40, 3, 'c', "text");
  say("%s and %ld and %.1f", "a rather long text", 5L, 2.25);
  struct Large large = {1, 2, 3};
  printf("%g %ld %ld\n", sum(2, large, 1, 0.5, 2, 0.25), consume(large), large.a);

  char *end, *copy = strdup(words);
  long integer = strtol(copy, &end, 0);
  double real = strtod(end + 1, &end);
  printf("%ld %g %s %d\n", integer, real, end, strtoul("99999999999999999999", 0, 10) + 1 == 0 && errno == ERANGE);
  copy = strcat(realloc(copy, 64), "!");
  printf("%s %s %zu %zu %d\n", strchr(copy, 'W'), strstr(copy, "llo"), strspn(copy, " -"), strlen(copy), strcmp(copy, words) > 0);
  for (char *at = copy; *at; at++)
    putchar(isalpha(*at) ? toupper(*at) : ispunct(*at) ? '_' : *at);
  free(copy);

  unsigned mixed = 0;
  for (int at = 0; at < 37; at++)
    numbers[at] = at * 7919 % 101 - 50;
  qsort(numbers, 37, sizeof(int), order);
  for (int at = 0; at < 37; at++)
    mixed += abs(numbers[at]) * at + __builtin_popcount(numbers[at]);
  Lanes lanes = mix((Lanes){numbers[0], 2, 3, 4}, (Lanes){4, 1, 2, 9});
  struct Fields fields;
  fields.high = numbers[1];
  int product, overflows = __builtin_mul_overflow(mixed, mixed * 99, &product);
  printf("\n%u %d %d %d %d %d %d\n", mixed, lanes[0], lanes[1], fields.high, overflows, product, threaded(5));
  printf("%lu %d\n", (unsigned long)((unsigned __int128)mixed * -1UL >> 64), __atomic_fetch_add(numbers, 1, __ATOMIC_SEQ_CST));

  int drawn = rand();
  srand(77);
  printf("%d %d\n", drawn, rand());

  switch (setjmp(escape)) {
  case 0:
    dive(5);
  case 7:
    exit(puts("escaped") < 0);
  }
}
