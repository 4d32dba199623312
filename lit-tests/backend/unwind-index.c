// On 32-bit Arm a function has 8 bytes in .ARM.exidx, but a linker keeps one entry for a row of functions that cannot be
// unwound. So under LTO a helper may be smaller than in an object, which must not grow.
// RUN: clang --target=armv7a-none-eabi -mthumb -Oz -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='whittle-outline<no-speed>' -S %t.ll | not %shares
// RUN: %opt -passes='whittle-outline<no-speed;lto>' %t.ll -o %t.bc && llvm-dis < %t.bc | %shares
// DEFINE: %{link} = clang --target=armv7a-none-eabi -mthumb -Oz -Xclang -disable-llvm-passes -nostdlib -fuse-ld=lld -Wl,-e,first
// RUN: %{link} %t.bc -o %t && %{link} %t.ll -o %t.plain && %smaller %t %t.plain

// Where functions can be unwound, each keeps its entry.
// RUN: clang --target=armv7a-none-eabi -mthumb -Oz -funwind-tables -S -emit-llvm %s -o %t.unwound.ll
// RUN: %opt -passes='whittle-outline<no-speed;lto>' -S %t.unwound.ll | not %shares

#define PULSE port[0] += 100; port[1] = port[9] ^ 200; port[2] = 3

void first(volatile int *port) { port[4] = 1; PULSE; }
void second(volatile int *port) { port[5] /= 4; PULSE; }
