#include "clock.h"

enum { CYCLES_PER_MILLISECOND = 25000, ENABLE = 1, INTERRUPT = 2, PROCESSOR_CLOCK = 4 };

static volatile struct {
  uint32_t control, reload, current;
} *const systick = (volatile void *)0xe000e010;

static volatile uint32_t ticks;

// Overrides the weak handler of startup.c.
__attribute__((interrupt)) void SysTick_Handler(void) { ticks++; }

void clock_start(void) {
  systick->reload = CYCLES_PER_MILLISECOND - 1;
  systick->current = 0;
  systick->control = ENABLE | INTERRUPT | PROCESSOR_CLOCK;
}

uint32_t clock_milliseconds(void) { return ticks; }

void clock_await_tick(void) {
  for (uint32_t start = ticks; ticks == start;)
    __asm__ volatile("wfi");
}
