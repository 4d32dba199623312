// Instances of a template share one body, exceptions and destructors included, and the program shrinks.
// RUN: clang++ -Oz -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=whittle-merge -pass-remarks=whittle -S %t.ll -o %t.merged.ll 2>&1 | FileCheck %s
// RUN: llc -filetype=obj -relocation-model=pic %t.ll -o %t.before.o
// RUN: llc -filetype=obj -relocation-model=pic %t.merged.ll -o %t.after.o
// RUN: llvm-size %t.before.o %t.after.o | awk 'NR == 2 { before = $1 } NR == 3 { exit !($1 < 0.8 * before) }'
// RUN: clang++ %t.after.o -o %t && %t

// CHECK-COUNT-4: is one of 4 functions that share {{.*}}.merged

#include <stdexcept>
#include <string>

int cleanups;
struct Counted { ~Counted() { cleanups++; } };

template <int Limit> __attribute__((noinline)) std::size_t measure(const char *text) {
  Counted counted;
  std::string copy = text;
  copy += copy;
  try {
    return copy.substr(Limit).size();
  } catch (const std::out_of_range &) {
    throw std::runtime_error(copy);
  }
}

int main() {
  if (measure<1>("abc") + measure<2>("abc") + measure<3>("abc") != 12)
    return 1;
  try {
    measure<9>("abc");
  } catch (const std::runtime_error &error) {
    return error.what() != std::string("abcabc") || cleanups != 4;
  }
  return 2;
}
