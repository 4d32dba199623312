// Without their lifetime markers the eight buffers would not share a slot, and 4 KB would become 32 KB.
// RUN: %clang -Oz -fstack-usage -c %s -o %t.o && FileCheck %s < %t.su
// CHECK: maybe{{.}}4{{[0-2][0-9][0-9]}}{{.}}static
// RUN: %clang -Oz -DSIZE=4 -c %s -o %t.o && %shares %t.o

// The same holds where there is no trial, as in a module with a collector.
// DEFINE: %{size} = 4096
// DEFINE: %{unmeasured} = clang -Oz -DSIZE=%{size} -S -emit-llvm %s -o %t.ll && \
// DEFINE:   echo 'define void @collected() gc "shadow-stack" { ret void }' >> %t.ll && \
// DEFINE:   %opt -passes='whittle-outline<no-speed>' -S %t.ll
// RUN: %{unmeasured} | not %shares
// REDEFINE: %{size} = 4
// RUN: %{unmeasured} | %shares
void fill(char *, int), note(int); int check(char *, int);
#ifndef SIZE
#define SIZE 4096
#endif
#define STEP(k) if (check(0, k)) { char buffer[SIZE]; fill(buffer, k); fill(buffer + 1, n); fill(buffer + 2, n); fill(buffer + 3, n); } note(n + 1); note(n * 3); note(n ^ 5);
void maybe(int n) { STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) }
