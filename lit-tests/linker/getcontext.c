// libunwind's getcontext captures its caller's frame, so that must not be a helper's.
// RUN: %clang -Oz -S -emit-llvm %s -o - | FileCheck %s
// CHECK-LABEL: @depth(
// CHECK: call {{.*}}.outlined(
// CHECK-NEXT: call {{.*}}@_Ux86_64_getcontext(
// CHECK-LABEL: @caller(
// CHECK: call {{.*}}.outlined(
// CHECK-NEXT: call {{.*}}@_Ux86_64_getcontext(
#include <stdio.h>
#include <ucontext.h>
int _Ux86_64_getcontext(ucontext_t *), _ULx86_64_init_local(long *, ucontext_t *), _ULx86_64_step(long *);
int _ULx86_64_get_proc_name(long *, char *, unsigned long, long *);
long total; char name[64];
__attribute__((noinline)) void note(int v) { total += v; }
#define START ucontext_t context; long cursor[256], offset; note(n); note(n * 3); note(n ^ 77); note(n + 9); note(n >> 1); note(n * n); note(n - 5); note(n | 64); note(n & 3); note(n * 11); _Ux86_64_getcontext(&context); _ULx86_64_init_local(cursor, &context); note(n + 100); note(n + 200); note(n + 300);
__attribute__((noinline)) int depth(int n) { START int count = 0; while (_ULx86_64_step(cursor) > 0) count++; return count; }
__attribute__((noinline)) char *caller(int n) { START _ULx86_64_step(cursor); _ULx86_64_get_proc_name(cursor, name, 64, &offset); return name; }
int main(int argc, char **argv) { printf("%d ", depth(argc)); puts(caller(argc)); }
