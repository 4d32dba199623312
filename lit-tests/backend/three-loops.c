// A saving within the quick model's error is taken, since it is measured.
// RUN: %clang --target=thumbv7em-none-eabi -Oz -Rpass=whittle -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK-COUNT-3: one of 3 copies, moved to boot_check.outlined; boot_{{[a-z]+}} goes from {{[0-9]+}} to {{[0-9]+}} bytes
// CHECK: the module's code goes from {{[0-9]+}} to {{[0-9]+}} bytes, saving {{[0-9]+}}; outline saves
// RUN: clang --target=thumbv7em-none-eabi -Oz -c %s -o %t.plain.o && %no_larger %t.o %t.plain.o 66
#include <stdint.h>
struct hdr { uint32_t magic, len, ver, crc, flags; const uint8_t *body; };
/* ordinary shared header code: used by both bootloader and application */
static inline __attribute__((always_inline)) uint32_t image_sum(const struct hdr *h) {
  uint32_t a = h->magic ^ 0x811c9dc5u, b = h->ver + 0x9e3779b9u;
  for (uint32_t i = 0; i < h->len; i++) { a = (a ^ h->body[i]) * 16777619u; b += a ^ (a >> 15); b = b << 5 | b >> 27; }
  a ^= b; a ^= a >> 16; a *= 0x85ebca6bu; a ^= a >> 13; a *= 0xc2b2ae35u; return a ^ (a >> 16);
}
int  boot_check(struct hdr *h) { return image_sum(h) == h->crc; }
void boot_seal(struct hdr *h)  { h->crc = image_sum(h); h->flags |= 1; }
uint32_t boot_id(struct hdr *h) { return image_sum(h) % 251; }
