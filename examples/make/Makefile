# Builds the programs of ../requests with an installed tsdlc:
#     make && TSDLC_OUTPUT=trace ./app && ./read-app
#     make firmware CC=arm-none-eabi-gcc CFLAGS='-Os -mcpu=cortex-m4' LDFLAGS=--specs=nosys.specs

PKG_CONFIG ?= pkg-config
include $(shell $(PKG_CONFIG) --variable=makefile tsdlc)

vpath %.c ../requests
override CPPFLAGS += -MMD -MP -Igen

.PHONY: all clean
all: app read-app firmware

$(call tsdlc_generate,app,../requests/app.tsdl,gen)
$(call tsdlc_generate,board,../requests/board.tsdl,gen/board,--freestanding)

# Headers must exist before the first compilation. After that, the .d files know who needs them.
main.o read.o: | $(app_HEADERS)
firmware.o: | $(board_HEADERS)
-include $(wildcard *.d gen/*.d gen/board/*.d)

main.o read.o $(app_WRITER) $(app_READER): override CPPFLAGS += $(shell $(PKG_CONFIG) --cflags tsdlc)
firmware.o: override CPPFLAGS += -Igen/board

app: main.o load.o $(app_WRITER)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell $(PKG_CONFIG) --libs tsdlc) -o $@

read-app: read.o $(app_READER)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell $(PKG_CONFIG) --libs tsdlc-read) -o $@

firmware: firmware.o $(board_WRITER)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

clean:
	rm -rf app read-app firmware gen *.o *.d
