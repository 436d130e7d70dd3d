# The fragments of generated C, expanded by m4 and embedded in the tool.

embed = awk -v srcdir='$(srcdir)' $(1) -f $(srcdir)/templates/embed.awk $< >$@.tmp && mv $@.tmp $@

# The core's sources are embedded too, for `gen --freestanding`.
CORE_HEADERS := port.h bits.h floats.h values.h packet.h core.h event.h fields.h flight.h
CORE_SOURCES := $(sort $(notdir $(wildcard $(srcdir)/runtime/core/*.c)))
CORE_FILES := $(foreach file,$(CORE_HEADERS),tsdlc/$(file) runtime/include/tsdlc/$(file)) \
	$(foreach file,$(CORE_SOURCES),tsdlc_$(file) runtime/core/$(file))

ifndef USES_PREBUILT
out/src/gen/emit/expanded.txt: $(TEMPLATES)
	@mkdir -p $(@D)
	$(M4) -P -E $(TEMPLATES) >$@.tmp
	@mv $@.tmp $@
endif

out/src/gen/emit/fragments.txt: out/src/gen/emit/expanded.txt $(srcdir)/templates/embed.awk \
		$(srcdir)/runtime/core $(srcdir)/mk/templates.mk
	@printf '%%file %s %s\n' $(CORE_FILES) | cat $< - >$@.tmp && mv $@.tmp $@

out/src/gen/emit/fragments.h: out/src/gen/emit/fragments.txt
	$(call embed,-v header=1)

out/src/gen/emit/fragments.c: out/src/gen/emit/fragments.txt \
		$(addprefix $(srcdir)/,$(filter runtime/%,$(CORE_FILES)))
	$(call embed)

$(GEN_OBJECTS) $(call objects_in,tests/unit): | out/src/gen/emit/fragments.h
