/* What a board gives either tracer, and what firmware wants of it besides its events. */
#ifndef TSDLC_BENCH_SIZE_BOARD_H
#define TSDLC_BENCH_SIZE_BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

extern uint8_t board_buffer[256];
uint64_t board_clock(void *context);
int board_is_busy(void *context);
bool board_send(void *context, const void *bytes, size_t len_bytes);

void tracer_start(void);
void tracer_flush(void);
uint64_t tracer_lost(void);

#endif
