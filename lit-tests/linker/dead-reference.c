// A dead function's call of an undefined symbol must not come to stand in a live body.
// RUN: %clang -Oz -ffunction-sections -Wl,--gc-sections %s -o %t
// RUN: %every_rewrite %clang -Oz -ffunction-sections -Wl,--gc-sections %s -o %t && %shares %t
// Where the file is one section, the symbol is needed anyway.
// RUN: %clang -Oz -c %s -o %t.o && grep -qaF .merged %t.o
long total;
__attribute__((noinline)) void note(int v) { total += v; }
void not_in_this_build(int, int);
#define WORK note(n); note(n * 3); note(n ^ 77); note(n + 9); note(n >> 1); note(n * n); note(n - 5); note(n | 64); note(n & 3); note(n * 11);
__attribute__((noinline)) void used(int n) { WORK n = total; note(n + 100); note(n + 200); note(n + 300); note(n + 400); note(n + 500); note(n * 600); }
void unused(int n) { WORK not_in_this_build(n, 1); n = total; note(n + 100); note(n + 200); note(n + 300); note(n + 400); note(n + 500); note(n * 600); }
int main(int argc, char **argv) { used(argc); }
