# `make print-uart` and `make print-flight` each run a firmware in QEMU and print its trace.
# Everything is made in the working directory, which may be another: make -f PATH/Makefile.

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
TSDLC ?= tsdlc
CPU := cortex-m4
OPTIMIZE := -Os
COMPILE := arm-none-eabi-gcc -mcpu=$(CPU) -mthumb $(OPTIMIZE) -g -std=c11 -ffreestanding \
	-Wall -Wextra -Wconversion -pedantic -Werror -ffunction-sections -fdata-sections
# With -icount the board's time follows its instructions, however busy the host is.
QEMU := qemu-system-arm -M mps2-an386 -nodefaults -nic none -display none -no-reboot \
	-icount shift=5,sleep=off

vpath %.c $(HERE)
.PHONY: all print-uart print-flight
.DELETE_ON_ERROR:
all: uart.elf flight.elf

gen/app.metadata: $(HERE)app.tsdl
	$(TSDLC) gen --freestanding $< -o gen
	touch $@

# Of the C library, only memcpy, memset and strlen are linked.
%.elf: %.c board.c work.c gen/app.metadata $(wildcard $(HERE)*.h) $(HERE)board.ld
	$(COMPILE) -Igen $(filter %.c,$^) gen/app_trace.c gen/tsdlc_*.c \
		-nostdlib -T $(HERE)board.ld -Wl,--gc-sections -lc -lgcc -o $@

uart.bin: uart.elf
	$(QEMU) -kernel $< -serial file:$@

ram.bin: flight.elf
	{ sleep 1; printf '%s\n' stop 'pmemsave 0x20000000 16384 "$@"' quit; } | \
		$(QEMU) -kernel $< -monitor stdio >/dev/null

print-uart: uart.bin
	$(TSDLC) print --clock-seconds --metadata gen/app.metadata $<

print-flight: ram.bin
	$(TSDLC) print --clock-seconds --metadata gen/app.metadata $<
