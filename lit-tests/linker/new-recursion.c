// A guarded call of restart in the body that discover runs would close a cycle, and no tool could bound the stack.
// RUN: %clang --target=thumbv7em-none-eabi -Oz -S -emit-llvm %s -o %t.ll && %shares %t.ll
// RUN: opt -passes=print-callgraph-sccs -disable-output %t.ll 2> %t.cycles && not grep -E "SCC.*(, |self-loop)" %t.cycles
extern int reg_read(int); extern void reg_write(int,int), log_event(int,int); int restart(int);
#define SEQ(id) int v=reg_read(n); reg_write(n,v|1); reg_write(n+4,reg_read(n+8)); log_event(id,v); \
  reg_write(n+12,reg_read(n+16)^v); reg_write(n+20,reg_read(n+24)+v); log_event(id,reg_read(n+28));
#define END reg_write(n+32,reg_read(n+36)&v); reg_write(n+40,reg_read(n+44)-v); log_event(9,reg_read(n+48)); return v;
__attribute__((noinline)) int discover(int n) { SEQ(1) END }
__attribute__((noinline)) int renew(int n)    { SEQ(2) END }
__attribute__((noinline)) int restart(int n)  { reg_write(n,0); return discover(n)+1; }
int expire(int n)   { SEQ(3) restart(n); END }
