// The loader binds a call when it is made, but an address at once.
// RUN: rm -rf %t && mkdir %t && cd %t && clang %s -o load
// RUN: %clang -Oz -DLIB -fPIC -shared %s -o lazy.so && %shares lazy.so && ./load | FileCheck %s
// RUN: %every_rewrite %clang -Oz -DLIB -fPIC -shared %s -o lazy.so && ./load | FileCheck %s
// CHECK: {{^}}loaded
#ifdef LIB
void optional_a(int), optional_b(int), optional_c(int);
long total;
__attribute__((noinline)) static void note(long v) { total += v; }
#define WORK(f) { note(n); note(n * 3); note(n ^ 77); note(n + 9); f(n); note(n >> 1); note(n * n); note(n - 5); note(n | 64); note(n & 3); note(n * 11); }
void use_a(int n) WORK(optional_a)
void use_b(int n) WORK(optional_b)
void use_c(int n) WORK(optional_c)
#else
#include <dlfcn.h>
#include <stdio.h>
int main(void) { puts(dlopen("./lazy.so", RTLD_LAZY) ? "loaded" : dlerror()); }
#endif
