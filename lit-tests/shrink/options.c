// Costs, skip, limit, remarks, and which functions a host's pipeline shrinks.
// RUN: clang -Oz -S -emit-llvm %s -o %t.ll

// RUN: %opt -passes=whittle-outline -pass-remarks=whittle -S %t.ll 2>%t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// CHECK-LABEL: define {{.*}} @first(
// CHECK:         call {{.*}} @{{[^ (]*}}.outlined
// CHECK-LABEL: define {{.*}} @heated(
// CHECK-NOT:     @{{[^ (]*\.(outlined|merged)}}
// CHECK-LABEL: define {{.*}} @short_one(
// CHECK-NOT:     @{{[^ (]*\.(outlined|merged)}}
// CHECK:       define internal
// REMARK: instructions, one of 3 copies, moved to first.outlined; first goes from {{[0-9]+}} to {{[0-9]+}} bytes

// RUN: %opt -passes='whittle-outline<skip=fir*>' -S %t.ll | FileCheck %s --check-prefix=SKIP
// SKIP-LABEL: define {{.*}} @first(
// SKIP-NOT:     @{{[^ (]*\.(outlined|merged)}}
// SKIP-LABEL: define {{.*}} @second(
// SKIP:         call {{.*}} @{{[^ (]*}}.outlined

// RUN: %opt -passes='whittle-shrink<no-cost;limit=0>' -S %t.ll | FileCheck %s --check-prefix=NONE
// RUN: %opt -passes='whittle-outline<no-cost;limit=1>' -S %t.ll | grep 'define.*\.outlined' | count 1
// NONE-NOT: @{{[^ (]*\.(outlined|merged)}}

// RUN: %clang -Oz -S -emit-llvm %s -o - | FileCheck %s --check-prefix=HOST
// RUN: %clang -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=NONE
// RUN: %clang -O0 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=NONE
// RUN: %clang -Oz -flto -S %s -o - | FileCheck %s --check-prefix=NONE
// RUN: %clang -Oz -flto=thin -S %s -o - | FileCheck %s --check-prefix=NONE
// RUN: env WHITTLE_OPTIONS=no-whittle-shrink %clang -Oz -S -emit-llvm %s -o - | FileCheck %s --check-prefix=NONE
// RUN: env WHITTLE_OPTIONS='no-whittle-merge,whittle-outline<limit=0>' %clang -Oz -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=NONE
// HOST: define internal {{.*}} @first.outlined(

void note(const int *, int, int);

#define WORK(p) \
  note(p, 1000, 2000); note(p + 1, 3000, 4000); note(p + 2, 5000, 6000); note(p + 3, 7000, 8000); \
  note(p + 4, 9000, 1100); note(p + 5, 1200, 1300); note(p + 6, 1400, 1500); note(p + 7, 1600, 1700)

int first(int *p) { WORK(p); return 1; }
long second(int *p) { WORK(p); return *p; }
float third(int *p) { WORK(p); return 3; }
__attribute__((hot)) char heated(int *p) { WORK(p); return 4; }
int short_one(int *p) { return p[0] * p[1] + 1; }
int short_two(int *p) { return p[0] * p[1] + 2; }
