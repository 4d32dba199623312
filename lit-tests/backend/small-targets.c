// Small targets save too, the summary is within 5% of what the object loses, and a trial prints nothing.
// DEFINE: %{flags} =
// DEFINE: %{saves} = %clang %{flags} -Oz -w -c %s -o %t.o && clang %{flags} -Oz -w -c %s -o %t.plain.o && %no_larger %t.o %t.plain.o 70
// REDEFINE: %{flags} = --target=avr -mmcu=atmega2560
// RUN: %{saves}
// REDEFINE: %{flags} = --target=msp430
// RUN: %{saves}
// REDEFINE: %{flags} = --target=thumbv6m-none-eabi
// RUN: %{saves}
// REDEFINE: %{flags} = --target=powerpc-linux-gnu
// RUN: %{saves}

// RUN: %clang %{flags} -Oz -c %s -o %t.o -Rpass=whittle-summary 2>&1 | grep -oP 'saving \K[0-9]+' > %t.told
// RUN: llvm-size %t.plain.o %t.o | awk -v told=$(cat %t.told) \
// RUN:   'NR == 2 { real = $1 } NR == 3 { real -= $1 } END { exit told < 0.95 * real || told > 1.05 * real }'

// RUN: %clang -Oz -c %s -o %t.o -mllvm -opt-bisect-limit=-1 -Wframe-larger-than=1 2>&1 | not grep whittle.trial

void note(int *, int, int);

#define STEPS(k) note(p, n + k, 1); note(p + 1, n * 3, k); note(p + 2, n ^ 77, *p); note(p + 3, p[1] - n, p[2] | k);
#define COPY(name, k) int name(int *p, int n) { STEPS(1) STEPS(k) STEPS(3) return *p + k; }
COPY(a, 10) COPY(b, 20) COPY(c, 30) COPY(d, 40) COPY(e, 50) COPY(f, 60)
