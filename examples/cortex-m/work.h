/* What both firmwares trace: a tick from the timer's interrupt, and samples from the main loop. */
#ifndef WORK_H
#define WORK_H

#include <stdint.h>

/* How many of each have been traced. */
extern volatile uint32_t ticks, samples;

void take_sample(void);

#endif
