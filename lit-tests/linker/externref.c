// A reference type cannot be part of a result that goes through memory.
// RUN: %clang --target=wasm32 -mreference-types -Oz -c %s -o %t.o
// RUN: %every_rewrite %clang --target=wasm32 -mreference-types -Oz -c %s -o %t.o
// RUN: %clang --target=wasm32 -Oz -D__externref_t=int -c %s -o %t.o && %shares %t.o
__externref_t make(int); void use(__externref_t, int); int get(int);
#define U(k) use(r, k##000); use(r, k##100); use(r, k##200); use(r, k##300);
#define R U(1) U(2) U(3) int a = get(n); r = make(a); U(4) U(5) U(6) int b = get(a); r = make(b); U(7) U(8) U(9)
void one(__externref_t r, int n) { R use(r, a - b); }
int two(__externref_t r, int n) { R get(0); use(r, a + b); return 1; }
long long three(__externref_t r, int n) { R get(get(9) * 3); use(r, a * b); return 2; }
