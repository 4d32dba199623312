/* A Cortex-M3 with 512 KiB of flash and 256 KiB of RAM, laid over the memories of QEMU's mps2-an385. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 256K
}

ENTRY(Reset_Handler)

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > FLASH

  /* Before .text, since the first pattern that matches takes a section. LTO leaves no file names, only .ramcode. */
  .ramcode : ALIGN(8) {
    ramcode_start = .;
    *disk_writer*.o(.text .text.* .rodata .rodata.*)
    *(.ramcode)
    . = ALIGN(8);
    ramcode_end = .;
  } > RAM AT > FLASH
  ramcode_in_flash = LOADADDR(.ramcode);

  .text : { *(.text .text.*) } > FLASH
  .rodata : { *(.rodata .rodata.*) . = ALIGN(8); } > FLASH

  .data : ALIGN(8) {
    data_start = .;
    *(.data .data.*)
    data_end = .;
  } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);

  .bss (NOLOAD) : {
    bss_start = .;
    *(.bss .bss.*)
    bss_end = .;
  } > RAM

  stack_top = ORIGIN(RAM) + LENGTH(RAM);
  ASSERT(stack_top - bss_end >= 16K, "too little RAM is left for the stack")

  /* Nothing unwinds. */
  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .ARM.extab .ARM.extab.*) }
}
