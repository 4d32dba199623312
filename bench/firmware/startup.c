// From reset to main, and main's status to QEMU. It needs no C library.
#include <stdint.h>

extern char ramcode_start[], ramcode_end[], ramcode_in_flash[];
extern char data_start[], data_end[], data_in_flash[];
extern char bss_start[], bss_end[], stack_top[];

int main(void);

_Noreturn void _exit(int status) {
  enum { SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };
  const int block[] = {APPLICATION_EXIT, status};
  register int operation __asm__("r0") = SYS_EXIT_EXTENDED;
  register const int *argument __asm__("r1") = block;
  for (;;)
    __asm__ volatile("bkpt 0xab" : "+r"(operation) : "r"(argument) : "memory");
}

// Volatile, or the loop would become a call of memcpy.
static void load(volatile char *start, const char *end, const char *from) {
  while (start != end)
    *start++ = *from++;
}

void Reset_Handler(void) {
  load(ramcode_start, ramcode_end, ramcode_in_flash);
  load(data_start, data_end, data_in_flash);
  for (volatile char *at = bss_start; at != bss_end; at++)
    *at = 0;
  __asm__ volatile("dsb\n isb" ::: "memory");
  _exit(main());
}

// Exits with 100 plus the number of the exception, so a hard fault is 103.
void Default_Handler(void) {
  uint32_t exception;
  __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
  _exit(100 + exception);
}

#define WEAK_HANDLER(name) void name(void) __attribute__((weak, alias("Default_Handler")))
WEAK_HANDLER(NMI_Handler);
WEAK_HANDLER(HardFault_Handler);
WEAK_HANDLER(MemManage_Handler);
WEAK_HANDLER(BusFault_Handler);
WEAK_HANDLER(UsageFault_Handler);
WEAK_HANDLER(SVC_Handler);
WEAK_HANDLER(DebugMon_Handler);
WEAK_HANDLER(PendSV_Handler);
WEAK_HANDLER(SysTick_Handler);

__attribute__((used, section(".vectors"))) static const struct {
  char *stack;
  void (*handlers[15])(void);
} vectors = {
    stack_top,
    {Reset_Handler, NMI_Handler, HardFault_Handler, MemManage_Handler, BusFault_Handler, UsageFault_Handler, 0, 0, 0, 0,
     SVC_Handler, DebugMon_Handler, 0, PendSV_Handler, SysTick_Handler},
};
