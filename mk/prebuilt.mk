# A release holds the output of Bison, Flex and m4 in prebuilt/. It is used for as long as their
# input is unchanged: by its checksum, since unpacking and patching leave any times.

TEMPLATES := $(srcdir)/templates/prelude.m4 \
	$(filter-out %/prelude.m4,$(sort $(wildcard $(srcdir)/templates/*.m4)))
PREBUILT := grammar/parser.c grammar/parser.h grammar/scanner.c gen/emit/expanded.txt
PREBUILT_INPUT := $(srcdir)/grammar/tsdl.y $(srcdir)/grammar/tsdl.l $(TEMPLATES)
PRINT_CHECKSUM := cat $(PREBUILT_INPUT) | cksum
USES_PREBUILT := $(shell $(PRINT_CHECKSUM) | cmp -s - $(srcdir)/prebuilt/checksum && echo yes)

ifdef USES_PREBUILT
$(PREBUILT:%=out/src/%): out/src/%: $(srcdir)/prebuilt/% $(PREBUILT_INPUT)
	@mkdir -p $(@D)
	cat $< >$@
out/src/grammar/parser.c: out/src/grammar/parser.h
endif
