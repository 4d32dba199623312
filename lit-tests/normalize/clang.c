// clang discards names, and runs the pass only when asked.
// RUN: env WHITTLE_OPTIONS=whittle-normalize %clang -fdiscard-value-names -O0 -S -emit-llvm %s -o - | FileCheck %s
// RUN: env WHITTLE_OPTIONS=whittle-normalize %clang -fdiscard-value-names -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang -fdiscard-value-names -O2 -S -emit-llvm %s -o - | not grep %%a0

// CHECK: define {{.*}} @square(i32 noundef %a0)
// CHECK: %{{(vl|op)[0-9]+}} = mul
int square(int x) { return x * x; }
