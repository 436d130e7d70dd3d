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

# Only the tests need CUnit, so it is looked for here rather than by configure.
$(call objects_in,tests/unit tests/harness): | out/obj/has-cunit
out/obj/has-cunit:
	@$(CC) $(CPPFLAGS) -include CUnit/CUnit.h -E -x c /dev/null >/dev/null 2>&1 || \
		{ echo 'the tests need CUnit, which was not found (Debian: libcunit1-dev)' >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

.PHONY: unit-tests
unit-tests: $(UNIT_TESTS)

check: all unit-tests
	@set -f; $(SCRIPT_ENVIRONMENT) $(srcdir)/tests/harness/run $(TESTS)

BENCHES := $(patsubst $(srcdir)/bench/%/run,%,$(sort $(wildcard $(srcdir)/bench/*/run)))
bench: all
	@for name in $(BENCHES); do $(SCRIPT_ENVIRONMENT) $(srcdir)/bench/$$name/run || exit; done
