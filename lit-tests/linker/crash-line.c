// Shared code has the name and the lines of one of its origins.
// RUN: %clang -Oz -g -no-pie %s -o %t && %t > %t.addresses && head -1 %t.addresses | llvm-symbolizer -e %t -p -s | FileCheck %s
// CHECK: find_{{.}}.merged at {{.*}}crash-line.c:{{[1-9]}}
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
struct node { struct node *next; int key, hits; };
#define KEEP __attribute__((noinline))
KEEP int find_a(struct node *n, int key) { int steps = n->next->hits;
  for (; n->key != key; n = n->next) { steps += n->hits * 3; n->hits ^= steps >> 2; if (steps > 700) steps /= 7; }
  n->hits += 11; printf("%d %d\n", steps, n->hits); return steps * 5 + key; }
KEEP int find_b(struct node *n, int key) { int steps = n->next->hits;
  for (; n->key != key; n = n->next) { steps += n->hits * 3; n->hits ^= steps >> 2; if (steps > 700) steps /= 7; }
  n->hits += 12; printf("%d %d\n", steps, n->hits); return steps * 5 + key; }
KEEP int find_c(struct node *n, int key) { int steps = n->next->hits;
  for (; n->key != key; n = n->next) { steps += n->hits * 3; n->hits ^= steps >> 2; if (steps > 700) steps /= 7; }
  n->hits += 13; printf("%d %d\n", steps, n->hits); return steps * 5 + key; }
static void report(int sig) { void *pc[16]; int n = backtrace(pc, 16); for (int i = 2; i < n; i++) if ((unsigned long)pc[i] < 0x1000000) printf("%p\n", (char *)pc[i] - (i > 2)); fflush(stdout); _exit(0); }
int (*volatile table[])(struct node *, int) = {find_a, find_b, find_c};
int main(void) { signal(SIGSEGV, report); struct node one = {0, 1, 1};
  return table[2](&one, 5) + 1; }
