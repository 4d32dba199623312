// Each file's assembly defines its own file_id, so each file keeps its own helper.
// RUN: %clang -Oz -DID=1 -c %s -o %t.1.o && %clang -Oz -DID=2 -c %s -o %t.2.o && %shares %t.1.o
// RUN: clang %s %t.1.o %t.2.o -o %t && %t | FileCheck %s
// CHECK: 1 2
#include <stdio.h>
#ifdef ID
#define STR2(x) #x
#define STR(x) STR2(x)
__asm__(".text\n.type file_id,@function\nfile_id: movl $" STR(ID) ", %eax\n ret");
int file_id(void);
void note(int *, int, int);
#define WORK note(p, 1000, 2000); note(p, 3000, 4000); note(p, 5000, 6000); *p = file_id(); note(p, 7000, 8000); note(p, 9000, 1100); note(p, 1200, 1300); note(p, 1400, 1500); note(p, 1600, 1700); note(p, 1800, 1900); note(p, 2100, 2200); note(p, 2300, 2400)
#define CAT2(a, b) a##b
#define CAT(a, b) CAT2(a, b)
int CAT(one, ID)(int *p) { WORK; return 1; }
long CAT(two, ID)(int *p) { WORK; return 2; }
short CAT(three, ID)(int *p) { WORK; return 3; }
#else
int one1(int *), one2(int *);
void note(int *p, int a, int b) {}
int main(void) { int a, b; one1(&a); one2(&b); printf("%d %d\n", a, b); }
#endif
