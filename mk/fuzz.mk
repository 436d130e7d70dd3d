# `make fuzz` runs each libFuzzer target in tests/fuzz (or those in FUZZERS) for FUZZ_SECONDS,
# under sanitizers. Beside NAME.c may stand NAME.dict, and a program NAME-seeds that fills the
# folder it is given. Inputs found, and any that fail, stay in out/fuzz.

FUZZ_CC := clang
FUZZ_SECONDS := 60
FUZZERS := $(patsubst $(srcdir)/tests/fuzz/%.c,%,$(sort $(wildcard $(srcdir)/tests/fuzz/*.c)))
FUZZ_CFLAGS := -std=c11 -pthread -g -O1 $(WARNINGS) -fsanitize=address,undefined \
	-fno-sanitize-recover=all
FUZZ_OBJECTS := $(patsubst out/obj/%,out/obj/fuzz/%,$(tsdlc-read_OBJECTS) \
	$(filter out/obj/gen/%,$(GEN_OBJECTS)))
$(FUZZ_OBJECTS) $(FUZZERS:%=out/obj/fuzz/tests/fuzz/%.o): | out/src/gen/emit/fragments.h

out/obj/fuzz/%.o: override CC := $(FUZZ_CC)
out/obj/fuzz/%.o: ALL_CFLAGS := $(FUZZ_CFLAGS) -fsanitize=fuzzer-no-link
out/obj/fuzz/%.o: $(srcdir)/%.c Makefile
	$(compile)
out/obj/fuzz/%.o: out/src/%.c Makefile
	$(compile)
out/obj/fuzz/grammar/scanner.o: out/src/grammar/parser.h

out/fuzz/bin/%: out/obj/fuzz/tests/fuzz/%.o $(FUZZ_OBJECTS)
	@mkdir -p $(@D)
	$(FUZZ_CC) $(FUZZ_CFLAGS) -fsanitize=fuzzer $^ -lm -o $@

.PHONY: fuzz $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)
$(FUZZERS:%=fuzz-%): fuzz-%: out/fuzz/bin/% all
	@mkdir -p out/fuzz/$*
	@seeds=$(srcdir)/tests/fuzz/$*-seeds; \
		test ! -x $$seeds || $(SCRIPT_ENVIRONMENT) $$seeds out/fuzz/$*
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=20 -artifact_prefix=out/fuzz/$*- \
		$(addprefix -dict=,$(wildcard $(srcdir)/tests/fuzz/$*.dict)) out/fuzz/$*
