// A division by a constant takes constant time. By a parameter, it would leak the secret.
// RUN: %clang -Os -S %s -o %t.s && %shares %t.s && not grep divl %t.s
void note(int);
#define WORK(K) { note(n); note(n * 3); note(n ^ 77); note(n + 9); note(n >> 1); note(n * n); note(n - 5); note(n | 64); note(n & 3); note(n * 11); *secret = *secret / K; note(n + 100); note(n + 200); note(n + 300); note(n + 400); note(n + 500); }
void a(unsigned *secret, int n) WORK(3329)
void b(unsigned *secret, int n) WORK(7681)
void c(unsigned *secret, int n) WORK(12289)
