# How one C file becomes an object. Sources made by the build are under out/src.

WARNINGS := -Wall -Wextra -Wconversion -pedantic -Wstrict-prototypes -Wmissing-prototypes
PUBLIC_HEADERS := $(wildcard $(srcdir)/runtime/include/tsdlc/*.h)
OWN_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DTSDLC_VERSION='"$(VERSION)"' \
	-I$(srcdir) -I$(srcdir)/runtime/include -Iout/src
ALL_CPPFLAGS := $(OWN_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS := -std=c11 -pthread -fPIC -fno-semantic-interposition $(WARNINGS) $(CFLAGS)

# $(call objects_in,DIR...): an object for each C file directly in those source folders.
objects_in = $(patsubst $(srcdir)/%.c,out/obj/%.o,$(sort $(wildcard $(1:%=$(srcdir)/%/*.c))))

# The recipe of a file that another recipe may have changed. It runs nothing, but make reads the
# file's time again, under -n and -q too.
look_again := +

define compile
@mkdir -p $(@D)
$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@
endef

out/obj/%.o: $(srcdir)/%.c Makefile
	$(compile)

out/obj/%.o: out/src/%.c Makefile
	$(compile)

-include $(shell test -d out/obj && find out/obj -name '*.d')
