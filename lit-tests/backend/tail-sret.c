// Five million tail calls would overflow the stack if they kept their frames.
// Here the shared function's result pointer would not be sret.
// RUN: clang --target=thumbv7-linux-gnueabihf -Oz -c -emit-llvm %s -o %t.bc && check-objects check --promise jumps whittle-shrink %t.bc
// RUN: %clang -Oz %s -o %t && %shares %t && %t
#define OPS OP(0, m->r[0]++) OP(1, m->r[1] *= m->r[7]) OP(2, m->r[2] ^= 77) OP(3, m->r[3] <<= 1) \
  OP(4, m->r[4] -= m->r[0]) OP(5, m->r[5] |= 9) OP(6, m->r[6] >>= 1) OP(7, m->r[7] = ~m->r[7])
#define WORK m->r[1] += m->r[2] * 3 + (m->r[0] >> 2); m->r[3] ^= m->r[2] + m->r[3]; m->r[4] -= m->r[5] | m->r[6];
struct vm { unsigned long steps; unsigned r[8]; } vm = {5000000};
typedef struct { int a, b; } Two;
typedef Two op(struct vm *);
extern op *table[8];
#define OP(n, own) Two op##n(struct vm *m) { own; WORK if (--m->steps == 0) return (Two){0, 0}; return table[m->steps & 7](m); }
OPS
op *table[8] = {op0, op1, op2, op3, op4, op5, op6, op7};
int main(void) { return op0(&vm).a; }
