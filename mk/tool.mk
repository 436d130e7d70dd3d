# The tsdlc command. Some of its own code is generated from schemas in the tree, so a first
# stage that holds only `gen` is built to do that.

STATIC_LIBRARIES := $(LIBRARIES:%=out/lib/lib%.a)
GEN_OBJECTS := $(call objects_in,tools/cli tools/schema gen/emit) out/obj/gen/emit/fragments.o

# tools/FAMILY/NAME.tsdl gives out/src/tools/FAMILY/NAME_{trace,reader}.{h,c}.
OWN_SCHEMAS := $(patsubst $(srcdir)/%.tsdl,%,$(wildcard $(srcdir)/tools/*/*.tsdl))
OWN_SCHEMA_OBJECTS := $(OWN_SCHEMAS:%=out/obj/%_trace.o) $(OWN_SCHEMAS:%=out/obj/%_reader.o)
FAMILY_OBJECTS := $(call objects_in,tools/trace tools/trace/* tools/build tools/access tools/access/*)

STAGE1_OBJECTS := out/obj/tools/stage1.o $(GEN_OBJECTS) $(FRONT_END_OBJECTS)

ifndef IS_CROSS
out/bin/tsdlc-stage1: $(STAGE1_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ -o $@
endif

# gen leaves unchanged files untouched, so a stamp records that it has run.
OWN_GENERATED := $(foreach end,trace.c trace.h reader.c reader.h,$(OWN_SCHEMAS:%=out/src/%_$(end)))
.PHONY: lost-files
$(OWN_SCHEMAS:%=out/src/%.stamp): out/src/%.stamp: $(srcdir)/%.tsdl out/bin/tsdlc-stage1 \
		$(if $(filter-out $(wildcard $(OWN_GENERATED)),$(OWN_GENERATED)),lost-files)
	out/bin/tsdlc-stage1 gen --freestanding $< -o $(@D)
	@touch $@
out/src/%_trace.c out/src/%_trace.h out/src/%_reader.c out/src/%_reader.h: out/src/%.stamp
	$(look_again)
$(FAMILY_OBJECTS): | $(OWN_SCHEMAS:%=out/src/%.stamp)

out/bin/tsdlc: out/obj/tools/main.o $(GEN_OBJECTS) $(FAMILY_OBJECTS) $(OWN_SCHEMA_OBJECTS) \
		$(STATIC_LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ -ljansson -lyajl -o $@

all: $(if $(HAS_TOOL),out/bin/tsdlc)

# The manual page is made from the tool's --help. A cross build cannot run that, and has a page only
# if it starts from a release.
MAN_PAGE := $(if $(IS_CROSS),$(wildcard $(srcdir)/prebuilt/tsdlc.1),out/man/tsdlc.1)
out/man/tsdlc.1: out/bin/tsdlc $(addprefix $(srcdir)/packaging/man/,make-page help.awk tsdlc.1.in)
	@mkdir -p $(@D)
	$(srcdir)/packaging/man/make-page $< >$@

all: $(if $(HAS_TOOL),$(MAN_PAGE))
