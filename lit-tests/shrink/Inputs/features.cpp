// Near-copies of code that uses each awkward feature of C and C++. It prints what they compute.
#include <atomic>
#include <coroutine>
#include <csetjmp>
#include <cstdarg>
#include <cstdio>
#include <initializer_list>
#include <pthread.h>

#define KEEP __attribute__((noinline))

static thread_local unsigned digest = 1;
static std::atomic<unsigned> counter;
static volatile unsigned one = 1;

KEEP static unsigned note(unsigned value) { return digest = (digest % 100003) * 31 + value % 1009; }

#define WORK(x)                                                                                                        \
  do {                                                                                                                 \
    note(note(x) ^ 77);                                                                                                \
    if (note(N + 5) & 1)                                                                                               \
      note(note(3) + (x));                                                                                             \
    note(note(N) >> 2);                                                                                                \
  } while (0)

struct Guard {
  unsigned value;
  KEEP ~Guard() { note(value); }
};
template <unsigned N> struct Error { unsigned value; };

template <unsigned N> KEEP void thrower(unsigned x) {
  Guard guard{x + N};
  WORK(x);
  if (x % 3 == N % 3)
    throw Error<N % 2>{x};
  WORK(x + 1);
}

template <unsigned N> KEEP void exceptions(unsigned x) {
  try {
    Guard outer{N};
    thrower<N>(x);
    Guard inner{x};
    thrower<N + 1>(x);
  } catch (Error<N % 2> &error) {
    WORK(error.value);
  } catch (...) {
    WORK(x);
  }
}

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(unsigned value) { return note(value), std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { note(99); }
  };
  std::coroutine_handle<promise_type> handle;
};

template <unsigned N> KEEP Task steps(unsigned x) {
  Guard guard{x};
  for (unsigned at = 0; at < N; ++at) {
    WORK(at);
    co_yield at + x;
  }
  thrower<N>(x);
}

template <unsigned N> KEEP void coroutines(unsigned x) {
  Task task = steps<N>(x);
  while (!task.handle.done())
    task.handle.resume();
  task.handle.destroy();
}

template <unsigned N> KEEP void leap(std::jmp_buf place, unsigned x) {
  WORK(x);
  std::longjmp(place, N);
}

template <unsigned N> KEEP void jumps(unsigned x) {
  std::jmp_buf place;
  volatile unsigned turns = 0;
  if (setjmp(place) != 0)
    turns = turns + 1;
  WORK(turns);
  if (turns < 2)
    leap<N>(place, x);
}

template <unsigned N> KEEP void atomics(unsigned x) {
  constexpr auto order = N % 2 ? std::memory_order_relaxed : std::memory_order_seq_cst;
  unsigned seen = counter.fetch_add(x + N, order) + x + N;
  WORK(seen);
  note(counter.compare_exchange_strong(seen, N, order));
  counter.store(x, order);
}

template <unsigned N> KEEP void assembly(unsigned x) {
  asm("addl %1, %0" : "+r"(x) : "i"(N));
  WORK(x);
  asm volatile("1: subl $1, %0; jns 1b" : "+r"(x));
  asm goto("testl $1, %0; jnz %l1" : : "r"(note(x)) : : odd);
  WORK(x);
odd:
  WORK(2);
}

template <unsigned N> KEEP void computed_goto(unsigned x) {
  static void *const targets[] = {&&first, &&second, &&done};
first:
  WORK(x);
  goto *targets[++x % 3];
second:
  WORK(x + N);
  goto *targets[++x % 3];
done:
  WORK(x);
}

template <unsigned N> KEEP void variadic(unsigned count, ...) {
  va_list list;
  va_start(list, count);
  for (; count > 0; --count) {
    unsigned whole = va_arg(list, unsigned);
    WORK(whole);
    note(va_arg(list, double));
  }
  va_end(list);
}

template <unsigned N> KEEP void arrays(unsigned x) {
  for (unsigned turn = 0; turn < 2; ++turn) {
    char fixed[8 * N], sized[x + 20];
    note(std::snprintf(fixed, sizeof fixed, "%u", x));
    WORK(fixed[0]);
    note(std::snprintf(sized, sizeof sized, "%s%u", fixed, N));
  }
}

struct Base { virtual void run(unsigned) = 0; };
template <unsigned N> struct Derived : Base { KEEP void run(unsigned x) override { WORK(x); WORK(N); } };

template <unsigned N> KEEP void *everything(void *) {
  Derived<N> derived;
  Base *volatile base = &derived;
  for (unsigned x = one; x < 5; ++x) {
    for (auto feature : {exceptions<N>, coroutines<N>, jumps<N>, atomics<N>, assembly<N>, computed_goto<N>, arrays<N>})
      feature(x);
    variadic<N>(2, x, 1.5, N, 2.5);
    base->run(x);
    std::printf("%u %u: %u\n", N, x, digest);
  }
  return nullptr;
}

int main() {
  for (auto work : {everything<1>, everything<2>, everything<3>}) {
    pthread_t thread;
    pthread_create(&thread, nullptr, work, nullptr);
    pthread_join(thread, nullptr);
  }
  std::printf("distinct: %d\n", (void *volatile){(void *)atomics<1>} != (void *)atomics<3>);
}
