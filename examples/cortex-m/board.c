#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVIDER REGISTER(0x40004010)
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define SYSTICK_VALUE REGISTER(0xe000e018)
#define RESET_CONTROL REGISTER(0xe000ed0c)

enum {
    CYCLES_PER_SECOND = 25000000,
    TIMER_ON = 1,
    UART_SENDER_ON = 1,
    UART_SENDER_FULL = 1,
    SYSTICK_ON_WITH_INTERRUPT = 7,
    RESET_REQUEST = 0x05fa0004
};

uint64_t board_clock(void *context)
{
    (void)context;
    return BOARD_CLOCK_PERIOD - 1 - TIMER_VALUE; /* the timer counts down */
}

uintptr_t board_lock(void *context)
{
    (void)context;
    uintptr_t was_masked;
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(was_masked) : : "memory");
    return was_masked;
}

void board_unlock(void *context, uintptr_t key)
{
    (void)context;
    __asm__ volatile("msr primask, %0" : : "r"(key) : "memory");
}

void board_start_ticks(void)
{
    SYSTICK_RELOAD = CYCLES_PER_SECOND / 1000 - 1;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = SYSTICK_ON_WITH_INTERRUPT;
}

void board_stop_ticks(void)
{
    SYSTICK_CONTROL = 0;
}

void board_send(const uint8_t *bytes, size_t len_bytes)
{
    for (size_t i = 0; i < len_bytes; i++) {
        UART_DATA = bytes[i];
        while (UART_STATE & UART_SENDER_FULL)
            continue;
    }
}

/* From board.ld. */
extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

static void halt(void)
{
    for (;;)
        continue;
}

static void on_reset(void)
{
    __builtin_memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    __builtin_memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    UART_DIVIDER = CYCLES_PER_SECOND / 1000000;
    UART_CONTROL = UART_SENDER_ON;
    TIMER_RELOAD = BOARD_CLOCK_PERIOD - 1;
    TIMER_CONTROL = TIMER_ON;
    firmware();
    RESET_CONTROL = RESET_REQUEST;
    halt();
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
    void (*unused[11])(void), (*systick)(void);
} vectors = {stack_top, on_reset, halt, halt, {NULL}, on_tick};
