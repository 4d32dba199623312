// The rest of the program that each generated module is linked into. It prints all that it can reach.
#include <stdio.h>

#define WEAK __attribute__((weak))
#define RUST(path, digit) __asm__("_ZN" path "17h000000000000000" #digit "E")

void show(int value) { printf(" %d", value); }
void show_byte(int extended) { show(extended); }
int replaced(void) { return -1; }

#define INSTANCE(digit)                                                                                                \
  int width##digit(void) RUST("3dep5width", digit);                                                                    \
  int width##digit(void) { return 10 + digit; }                                                                        \
  WEAK int open##digit(void) RUST("3app4open", digit);                                                                 \
  WEAK extern int public##digit __asm__("public." #digit);
INSTANCE(1) INSTANCE(2) INSTANCE(3) INSTANCE(4)
#define SHOW(digit) show(open##digit ? open##digit() : -1), show(&public##digit ? public##digit : -1);

// The linker keeps this group, and drops a later one of the same name.
__asm__(".pushsection other, \"awG\", %progbits, group.1, comdat\n.balign 4\n.long -1\n.popsection");

extern int __start_other[], __stop_other[], *from_asm;
void subject(void), rest(int);

int main(void) {
  printf("\nsubject:");
  subject();
  printf("\nrest:");
  rest(1);
  SHOW(1) SHOW(2) SHOW(3) SHOW(4)
  for (int *entry = __start_other; entry < __stop_other; ++entry)
    show(*entry);
  show(*from_asm);
}
