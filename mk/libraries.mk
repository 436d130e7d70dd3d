# The three libraries, static and shared, and .pc files that point at this build.

LIBRARIES := tsdlc tsdlc-read $(if $(HAS_TOOL),tsdlc-snippet)
SOVERSION := 0

GRAMMAR_MADE_OBJECTS := out/obj/grammar/parser.o out/obj/grammar/scanner.o
FRONT_END_OBJECTS := $(call objects_in,support grammar gen/model gen/plan) $(GRAMMAR_MADE_OBJECTS)

tsdlc_OBJECTS := $(call objects_in,runtime/core runtime/posix)
tsdlc_NEEDS := -pthread
tsdlc_SUMMARY := Runtime of the CTF writers that tsdlc generates
tsdlc-read_OBJECTS := $(FRONT_END_OBJECTS) $(call objects_in,runtime/read runtime/read/typed)
tsdlc-read_NEEDS := -pthread
tsdlc-read_SUMMARY := Reads CTF traces, with or without a generated reader
tsdlc-snippet_OBJECTS := $(call objects_in,runtime/snippet)
tsdlc-snippet_NEEDS := -ljansson
tsdlc-snippet_SUMMARY := Writes instrumentation snippets

# $(call pc_text,LIBRARY,INCLUDEDIR,LIBDIR,LINES): a command that prints a .pc file, which starts
# with the quoted LINES. Outside the loader's own folders, programs need the path to find the
# shared library.
pc_text = printf '%s\n' $(4) 'includedir=$(2)' 'libdir=$(3)' '' 'Name: $(1)' \
	'Description: $($(1)_SUMMARY)' 'Version: $(VERSION)' 'Cflags: -I"$${includedir}"' \
	'Libs: -L"$${libdir}" $(if $(call is_loader_folder,$(3)),,$(RPATH_FLAG)) -l$(1)' \
	'Libs.private: $($(1)_NEEDS)'
is_loader_folder = $(filter $(foreach lib,/lib /usr/lib,$(lib) $(lib)32 $(lib)64 \
	$(lib)/$(shell $(CC) -print-multiarch 2>/dev/null)),$(subst $${prefix},$(prefix),$(1)))
RPATH_FLAG := -Wl,-rpath,"$${libdir}"

out/obj/public-names: $(PUBLIC_HEADERS) Makefile
	@mkdir -p $(@D)
	@printf '#include "%s"\n' $(PUBLIC_HEADERS) | $(CC) $(ALL_CPPFLAGS) -E -P -dD -x c - >$@.i
	@grep -ow 'tsdlc_[A-Za-z0-9_]*' $@.i | sort -u >$@

# A shared library exports those of its symbols that the public headers name.
out/obj/%.map: out/lib/lib%.a out/obj/public-names
	@$(NM) -P -g --defined-only $< >$@.symbols
	@awk 'NR == FNR { public[$$1]; next } FNR == 1 { print "{ global:" } \
		$$1 in public { print $$1 ";" } END { print "local: *; };" }' \
		out/obj/public-names $@.symbols >$@

define library_rules
out/lib/lib$(1).a: $$($(1)_OBJECTS)
	@mkdir -p $$(@D) && rm -f $$@
	$$(AR) rcs $$@ $$^

out/lib/lib$(1).so.$(SOVERSION): $$($(1)_OBJECTS) out/obj/$(1).map
	@mkdir -p $$(@D)
	$$(CC) $$(ALL_CFLAGS) $$(LDFLAGS) -shared -Wl,-soname,$$(@F) -Wl,-z,now -Wl,-z,nodelete \
		-Wl,-Bsymbolic-functions -Wl,--version-script=out/obj/$(1).map \
		$$($(1)_OBJECTS) $$($(1)_NEEDS) -o $$@

out/lib/lib$(1).so: out/lib/lib$(1).so.$(SOVERSION)
	ln -sf $$(<F) $$@

out/lib/pkgconfig/$(1).pc: Makefile $(srcdir)/mk/libraries.mk
	@mkdir -p $$(@D)
	@$$(call pc_text,$(1),$$(abspath $(srcdir))/runtime/include,$$(abspath out/lib)) >$$@

all: out/lib/lib$(1).a out/lib/lib$(1).so out/lib/pkgconfig/$(1).pc
endef
$(foreach library,$(LIBRARIES),$(eval $(call library_rules,$(library))))
