// A function that opts out is untouched, its calls included.
// RUN: env WHITTLE_OPTIONS='whittle-shrink<skip=isr_*>' %clang -Oz -DMARK= -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang -Oz -DMARK='__attribute__((annotate("whittle-skip")))' -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang -Oz -DMARK='__attribute__((section(".text.whittle_skip")))' -S -emit-llvm %s -o - | FileCheck %s
// CHECK-LABEL: void @isr_timer(
// CHECK-NEXT: call {{.*}}@a(
// CHECK-LABEL: void @rest(
// CHECK-NEXT: .merged(
// RUN: %clang -Oz -DMARK= -S -emit-llvm %s -o - | FileCheck %s --check-prefix=UNMARKED
// UNMARKED-LABEL: void @isr_timer(
// UNMARKED-NEXT: .merged(
// The linker's run honours what the compiler was told.
// DEFINE: %{link} = ld.lld --load-pass-plugin=%plugin -shared %t.o --lto-emit-llvm -o %t.bc && llvm-dis %t.bc -o -
// RUN: env WHITTLE_OPTIONS='whittle-shrink<skip=isr_*>' %clang -Oz -DMARK= -flto -fPIC -c %s -o %t.o && %{link} | FileCheck %s
void note(int);
#define WORK(k) { note(n); note(n * 3); note(n ^ 77); note(n + 9); note(n >> 1); note(n * n); note(n - 5); note(n | 64); note(n & 3); note(n * 11); note(k); note(n + 100); note(n + 200); }
__attribute__((noinline)) static void a(int n) WORK(1)
__attribute__((noinline)) static void b(int n) WORK(2)
__attribute__((noinline)) static void c(int n) WORK(3)
MARK void isr_timer(int n) { a(n); }
void rest(int n) { b(n); c(n); }
