// The linker drops three of four near-copies, so their code must not live on in a shared body.
// DEFINE: %{link} = -Oz -fuse-ld=lld -Wl,--gc-sections %s
// RUN: %clang %{link} -ffunction-sections -o %t && clang %{link} -ffunction-sections -o %t.plain && %no_larger %t %t.plain
// Where the file is one section, it drops none.
// RUN: %clang %{link} -o %t && %shares %t
long total;
__attribute__((noinline)) void note(int v) { total += v; }
#define STEPS(k) note(n + k); note(n * 3 + k); note(n ^ (77 + k)); note(n >> k % 7); note(n * n - k); note(n | k);
#define COMMON STEPS(1) STEPS(2) STEPS(3) STEPS(4) STEPS(5) STEPS(6)
#define VARIANT(name, own) __attribute__((noinline)) void name(int n, long *p) { COMMON own; COMMON }
VARIANT(used, *p = 0)
VARIANT(sums, for (int i = 0; i < n; i++) p[i] += p[i + 1] * total)
VARIANT(mixes, while (*p > total) *p = (*p ^ p[n]) / 3 - p[2])
VARIANT(swaps, if (p[0] > p[n]) { long t = p[0]; p[0] = p[n] % 11; p[n] = t << n; })
int main(int argc, char **argv) { long v; used(argc, &v); }
