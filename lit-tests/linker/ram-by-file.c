// The script puts ram.o in RAM, so its helper must be its own, and not app.o's copy in flash.
// RUN: rm -rf %t && mkdir %t && cd %t && clang --target=thumbv7em-none-eabi -Oz -c %s -o main.o
// RUN: %clang --target=thumbv7em-none-eabi -Oz -DID=app -c %s -o app.o && %clang --target=thumbv7em-none-eabi -Oz -DID=ram -c %s -o ram.o
// RUN: ld.lld -T %S/Inputs/ram-by-file.ld -e main app.o ram.o main.o -o image
// RUN: llvm-objdump -d -j .ram image | FileCheck %s --implicit-check-not='app_one.{{outlined|merged}}'
// CHECK: <ram_one.{{outlined|merged}}>:
#ifdef ID
void note(int *, int, int);
#define WORK note(p, 1000, 2000); note(p, 3000, 4000); note(p, 5000, 6000); note(p, 7000, 8000); note(p, 9000, 1100); note(p, 1200, 1300); note(p, 1400, 1500); note(p, 1600, 1700); note(p, 1800, 1900); note(p, 2100, 2200); note(p, 2300, 2400)
#define CAT2(a, b) a##b
#define CAT(a, b) CAT2(a, b)
int CAT(ID, _one)(int *p) { WORK; return 1; }
long CAT(ID, _two)(int *p) { WORK; return 2; }
short CAT(ID, _three)(int *p) { WORK; return 3; }
#else
void note(int *p, int a, int b) {}
int app_one(int *), ram_one(int *);
int main(void) { int v; return app_one(&v) - ram_one(&v); }
#endif
