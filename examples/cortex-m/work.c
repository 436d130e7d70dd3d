#include "work.h"

#include "app_trace.h"
#include "board.h"

volatile uint32_t ticks, samples;

void on_tick(void)
{
    APP_TRACE(tick, ticks);
    ticks++;
}

void take_sample(void)
{
    static const char *const levels[] = {"low", "medium", "high"};
    /* Stands for the wait for a sensor. */
    for (volatile uint32_t left = samples * 7 % 100; left > 0; left--)
        continue;
    APP_TRACE(sample, samples, ticks, levels[samples % 3]);
    samples++;
}
