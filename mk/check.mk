# `make check` runs every test, `make check TESTS='tests/gen/*.sh'` some, and `make bench`
# every benchmark (or those in BENCHES).

UNIT_TESTS := $(patsubst $(srcdir)/%.c,out/%,$(wildcard $(srcdir)/tests/unit/*.c))

# What test and benchmark scripts are told: see tests/harness/lib.sh.
SCRIPT_ENVIRONMENT := SRCDIR='$(abspath $(srcdir))' OUTDIR='$(abspath out)' \
	TSDLC='$(abspath out/bin/tsdlc)' PKG_CONFIG_PATH='$(abspath out/lib/pkgconfig)' \
	CC='$(CC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)'

out/obj/tool.a: $(GEN_OBJECTS) $(FAMILY_OBJECTS) $(OWN_SCHEMA_OBJECTS)
	@rm -f $@
	$(AR) qcs $@ $^

out/tests/unit/%: out/obj/tests/unit/%.o out/obj/tests/harness/unit.o out/obj/tool.a \
		$(STATIC_LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ -ljansson -lyajl -lcunit -lm -o $@
$(call objects_in,tests/unit): | $(OWN_SCHEMAS:%=out/src/%.stamp)

.PHONY: unit-tests
unit-tests: $(UNIT_TESTS)

check: all unit-tests
	@set -f; $(SCRIPT_ENVIRONMENT) $(srcdir)/tests/harness/run $(TESTS)

BENCHES := $(patsubst $(srcdir)/bench/%/run,%,$(sort $(wildcard $(srcdir)/bench/*/run)))
bench: all
	@for name in $(BENCHES); do $(SCRIPT_ENVIRONMENT) $(srcdir)/bench/$$name/run || exit; done
