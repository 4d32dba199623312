// Repeats are found across files, with demangled names, source lines, and what differs.
// RUN: rm -rf %t && mkdir -p '%t/a b' && cd '%t/a b'
// RUN: clang++ -Oz -g -DLEFT -c -emit-llvm %s -o left.bc && clang++ -Oz -g -S -emit-llvm %s -o right.ll

// RUN: whittle similar left.bc right.ll | FileCheck %s
// CHECK:      1 groups of repeated code waste about {{[0-9]+}} of {{[0-9]+}} bytes
// CHECK:      1. {{[0-9]+}} bytes wasted: 2 copies of {{[0-9]+}} instructions
// CHECK-NEXT:   int scale<3>(int*)  {{.*}}report.cpp:[[#@LINE+33]]-[[#@LINE+36]]
// CHECK-NEXT:   int scale<5>(int*)  {{.*}}report.cpp:
// CHECK-NEXT:   differs in a factor at line [[#@LINE+31]]: 3, 5
// CHECK-NOT:  {{.}}

// A function that both files hold is linked once, and wastes nothing.
// RUN: cp left.bc again.bc && whittle similar left.bc again.bc | FileCheck %s --check-prefix=ONCE
// ONCE: 0 groups of repeated code

// RUN: whittle similar --json left.bc right.ll | FileCheck %s --check-prefix=JSON
// JSON:      "module": "left.bc",
// JSON-NEXT: "symbol": "_Z5scaleILi3EEiPi",
// JSON:      "what": "an operand of mul",

// Names and source stay text in the page, which loads nothing.
// RUN: whittle similar --html left.bc right.ll -o page.html && FileCheck %s --check-prefix=PAGE < page.html \
// RUN:   --implicit-check-not='<script' --implicit-check-not='src=' --implicit-check-not='http:'
// PAGE: href="#group-1"
// PAGE: int scale&lt;3&gt;(int*)
// PAGE: &lt;script&gt;alert(1)
// PAGE: <tr class="differs"><td>{{.*}} mul {{.*}}, 3</td><td>{{.*}} mul {{.*}}, 5</td>

// RUN: clang++ -c -DLEFT %s -o left.o && not whittle similar left.bc left.o 2>&1 | FileCheck %s --check-prefix=OBJECT
// OBJECT: left.o: this is machine code, not LLVM IR; compile it with -emit-llvm
// RUN: head -c 400 left.bc > cut.bc && not whittle similar cut.bc 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: cut.bc:
// CUT: cut short, damaged, or from an LLVM newer than
// RUN: touch empty.bc && not whittle similar empty.bc 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: empty.bc: the file is empty

void note(int);

template <int Factor> int scale(int *p) {
  note(p[0] * Factor);
  note(p[1] ^ p[2]); /* <script>alert(1)</script> */
  note(p[3] - p[4]);
  return p[5];
}

#ifdef LEFT
template int scale<3>(int *);
#else
template int scale<5>(int *);
#endif
