// -mno-outline is how a project says that code must stay in its function.
// RUN: %clang --target=thumbv7em-none-eabi -Oz -mno-outline -c %s -o %t.o && not %shares %t.o
// RUN: %clang --target=thumbv7em-none-eabi -Oz -c %s -o %t.o && %shares %t.o
#define CHECK(c) do { if (!(c)) __builtin_trap(); } while (0)
struct ring { unsigned head, tail, size, *slot; };
void wake(struct ring *), log_a(int), log_b(long, long); int poll(void);
#define PUSH(r, v) CHECK(r->size); CHECK(r->head - r->tail < r->size); r->slot[r->head % r->size] = v; r->head++; CHECK(r->head != r->tail); wake(r); r->slot[r->tail % r->size] ^= r->head;
void on_key(struct ring *r, unsigned v) { log_a(v); PUSH(r, v) }
void on_tick(struct ring *r, unsigned v) { while (poll()) v++; PUSH(r, v) log_b(v, 2); }
int on_uart(struct ring *r, unsigned v) { if (poll() > 3) log_b(1, v); PUSH(r, v) return poll() * 3; }
void on_spi(struct ring *r, unsigned v, int k) { v = v * k + poll(); PUSH(r, v) log_a(k); log_a(v); }
