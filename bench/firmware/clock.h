// Time, counted by the SysTick interrupt.
#ifndef CLOCK_H
#define CLOCK_H

#include <stdint.h>

void clock_start(void);
uint32_t clock_milliseconds(void);

// Sleeps until the interrupt has fired again.
void clock_await_tick(void);

#endif
