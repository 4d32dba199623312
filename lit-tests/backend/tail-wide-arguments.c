// Five million tail calls would overflow the stack if they kept their frames.
// Here constants as parameters would fill more registers than there are.
// RUN: %clang -Oz %s -o %t && %shares %t && %t
#ifdef __SIZEOF_INT128__
#define W __int128
#else
#define W long long
#endif
typedef W word;
typedef int op(const unsigned char *, word);
extern op *const table[8];
word acc[8]; long steps = 5000000;
static const unsigned char code[] = {0, 1, 2, 3, 4, 5, 6, 7, 255};
#define OP(n, e, k1, k2) int op##n(const unsigned char *pc, word x) { x = e; \
  acc[0] += x ^ k1; acc[1] ^= acc[2] + (x | k2); acc[2] -= acc[3] & x; acc[3] += acc[0] ^ acc[1]; \
  if (--steps == 0) return 0; \
  if (*pc > 7) pc = code; \
  return table[*pc](pc + 1, x); }
#define K(a) (((word)a << (sizeof(word) * 4 + 3)) + a * 77)
OP(0, x + 1, K(1), K(2)) OP(1, x + 2, K(3), K(4)) OP(2, x + 3, K(5), K(6)) OP(3, x + 4, K(7), K(8))
OP(4, x + 5, K(9), K(10)) OP(5, x + 6, K(11), K(12)) OP(6, x + 7, K(13), K(14)) OP(7, x + 8, K(15), K(16))
op *const table[8] = {op0, op1, op2, op3, op4, op5, op6, op7};
int main(void) { return op0(code, 1); }
