/* Arm's MPS2 board with a Cortex-M4, which QEMU calls mps2-an386. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

enum {
    BOARD_CLOCK_PERIOD = 1 << 16
};

/* Hooks for a stream. The clock counts at 25 MHz, so it wraps every 2.6 ms. */
uint64_t board_clock(void *context);
uintptr_t board_lock(void *context);
void board_unlock(void *context, uintptr_t key);

/* Calls `on_tick` from an interrupt once a millisecond. */
void board_start_ticks(void);
void board_stop_ticks(void);
void on_tick(void);

void board_send(const uint8_t *bytes, size_t len_bytes);

/* Runs at reset. The board is reset again when it returns. */
void firmware(void);

#endif
