// A disk in RAM that behaves as internal flash does: while it is written, the program's flash cannot be read.
#ifndef DISK_H
#define DISK_H

#include <stdbool.h>
#include <stdint.h>

enum { BLOCK_SIZE = 512, BLOCK_COUNT = 96 };

struct block {
  volatile uint8_t bytes[BLOCK_SIZE];
  uint32_t checksum;
};

// Both run from RAM, and fail on a block that does not match its checksum.
bool disk_erase(struct block *block, bool is_new);
bool disk_program(struct block *block, uint32_t offset, const uint8_t *bytes, uint32_t size);

// Copies of it lie in flash and in RAM, and the two kinds must never be shared.
__attribute__((always_inline)) static inline uint32_t checksum_of(const struct block *block) {
  uint32_t a = 1, b = 2, c = 3;
  for (const volatile uint8_t *at = block->bytes; at != block->bytes + BLOCK_SIZE; at += 4) {
    a = (a + at[0]) * 0x01000193 ^ c >> 7;
    b = (b ^ at[1]) * 0x1b873593 + (a >> 11);
    c = (c - at[2]) * 0x27d4eb2f ^ b >> 13;
    a += at[3] + (b & c);
  }
  return (a ^ b >> 15) * 0x2c1b3c6d + (c ^ a >> 12);
}

#endif
