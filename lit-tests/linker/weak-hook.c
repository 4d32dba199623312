// Through a pointer, the call of a missing hook would jump to address zero.
// RUN: %clang --target=thumbv7em-none-eabi -Oz -c %s -o %t.o && %shares %t.o
// RUN: llvm-objdump -r %t.o | grep ' on_' | not grep -v -E "THM_CALL|THM_JUMP"
// The Arm ELF ABI has the linker turn a direct call of an undefined weak symbol into a no-op.
__attribute__((weak)) void on_mount(int), on_unmount(int), on_suspend(int), on_resume(int);
#define EVENT(name) int handle_##name(int *out, int n) { int sum = 0; \
  for (int i = 0; i < n; i++) { int v = out[i]; out[i] = v * 7 + (sum >> 3); sum += v ^ i; if (sum > 9000) sum /= 3; } \
  on_##name(sum); return sum * 5 + out[0]; }
EVENT(mount) EVENT(unmount) EVENT(suspend) EVENT(resume)
