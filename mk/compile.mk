# How one C file becomes an object. Sources made by the build are under out/src.

WARNINGS := -Wall -Wextra -Wconversion -pedantic -Wstrict-prototypes -Wmissing-prototypes
PUBLIC_HEADERS := $(wildcard $(srcdir)/runtime/include/tsdlc/*.h)
ALL_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DTSDLC_VERSION='"$(VERSION)"' \
	-I$(srcdir) -I$(srcdir)/runtime/include -Iout/src $(CPPFLAGS)
ALL_CFLAGS := -std=c11 -pthread -fPIC -fno-semantic-interposition $(WARNINGS) $(CFLAGS)

# $(call objects_in,DIR...): an object for each C file directly in those source folders.
objects_in = $(patsubst $(srcdir)/%.c,out/obj/%.o,$(sort $(wildcard $(1:%=$(srcdir)/%/*.c))))

define compile
@mkdir -p $(@D)
$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@
endef

out/obj/%.o: $(srcdir)/%.c Makefile
	$(compile)

out/obj/%.o: out/src/%.c Makefile
	$(compile)

-include $(shell test -d out/obj && find out/obj -name '*.d')
