// The code that runs from RAM. The MPU shuts off flash meanwhile, so a call or a read of it is a hard fault.
#include "disk.h"

// image.ld places this file by its name, which LTO does not keep.
#ifdef PLACE_BY_SECTION
#define IN_RAM __attribute__((noinline, section(".ramcode")))
#else
#define IN_RAM
#endif

// The attributes of a region of 512 KiB with no access.
enum { SHUT_FLASH = 1 << 28 | 18 << 1 | 1, REGION_0 = 1 << 4, ENABLE = 1, DEFAULT_MAP = 4 };

static volatile struct {
  uint32_t control, number, base, attributes;
} *const mpu = (volatile void *)0xe000ed94;

// The handlers are in flash, so interrupts wait.
IN_RAM static void shut_flash(void) {
  __asm__ volatile("cpsid i" ::: "memory");
  mpu->base = REGION_0;
  mpu->attributes = SHUT_FLASH;
  mpu->control = ENABLE | DEFAULT_MAP;
  __asm__ volatile("dsb\n isb" ::: "memory");
}

IN_RAM static void open_flash(void) {
  __asm__ volatile("dsb" ::: "memory");
  mpu->control = 0;
  __asm__ volatile("dsb\n isb\n cpsie i" ::: "memory");
}

IN_RAM bool disk_erase(struct block *block, bool is_new) {
  shut_flash();
  bool is_sound = is_new || block->checksum == checksum_of(block);
  for (uint32_t at = 0; at < BLOCK_SIZE; at++)
    block->bytes[at] = 0xff;
  block->checksum = checksum_of(block);
  open_flash();
  return is_sound;
}

IN_RAM bool disk_program(struct block *block, uint32_t offset, const uint8_t *bytes, uint32_t size) {
  shut_flash();
  bool is_sound = block->checksum == checksum_of(block);
  for (uint32_t at = 0; at < size; at++)
    block->bytes[offset + at] &= bytes[at];
  block->checksum = checksum_of(block);
  open_flash();
  return is_sound;
}
