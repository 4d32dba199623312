// Compiled code runs as before, has one text under scrambling, and gets the same code with and without -g.
// RUN: clang++ -std=c++20 -O0 -g -c -emit-llvm %s -o %t.0.bc
// RUN: clang++ -std=c++20 -O2 -g -c -emit-llvm %s -o %t.2.bc
// RUN: check-normalize verify --seeds 3 %t.0.bc %t.2.bc
// RUN: %opt -passes=whittle-normalize %t.0.bc | clang++ -O2 -x ir - -o %t.0 && %t.0 | FileCheck %s
// RUN: %opt -passes=whittle-normalize %t.2.bc | clang++ -x ir - -o %t.2 && %t.2 | FileCheck %s
// RUN: %opt -passes=whittle-normalize < %t.2.bc | opt -strip-debug -S > %t.late.ll
// RUN: opt -strip-debug %t.2.bc | %opt -passes=whittle-normalize | opt -S | diff %t.late.ll -

// Coroutines are normalized before they are split.
// RUN: clang++ -std=c++20 -O1 -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.raw.bc
// RUN: %opt -passes='function(sroa,whittle-normalize)' %t.raw.bc | clang++ -O2 -x ir - -o %t.raw && %t.raw | FileCheck %s

// CHECK: squares 30, caught 7, jumped 42, varargs 6, window 285

#include <coroutine>
#include <csetjmp>
#include <cstdarg>
#include <cstdio>

struct Generator {
  struct promise_type {
    int value;
    Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

Generator squares(int count) {
  for (int at = 0; at < count; ++at)
    co_yield at * at;
}

[[gnu::noinline]] void fail(int code) { throw code; }

std::jmp_buf buffer;
[[gnu::noinline]] void jump() { std::longjmp(buffer, 1); }

[[gnu::noinline]] int jumped(int seed) {
  volatile int state = seed;
  if (!setjmp(buffer)) {
    state = state * 6;
    jump();
  }
  return state;
}

[[gnu::noinline]] int total(int count, ...) {
  va_list list;
  va_start(list, count);
  int sum = 0;
  while (count--)
    sum += va_arg(list, int);
  va_end(list);
  return sum;
}

[[gnu::noinline]] int window(int size) {
  int *cells = static_cast<int *>(__builtin_alloca(size * sizeof(int))), sum = 0;
  for (int at = 0; at < size; ++at)
    cells[at] = at * at;
  for (int at = size; at--;)
    sum += cells[at];
  return sum;
}

int main() {
  int sum = 0, caught = 0;
  auto handle = squares(5).handle;
  for (handle.resume(); !handle.done(); handle.resume())
    sum += handle.promise().value;
  handle.destroy();
  try {
    fail(7);
  } catch (int code) {
    caught = code;
  }
  std::printf("squares %d, caught %d, jumped %d, varargs %d, window %d\n", sum, caught, jumped(7), total(3, 1, 2, 3),
              window(10));
}
