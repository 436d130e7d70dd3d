# `make check-random` tries SEEDS random schemas from FIRST_SEED on; `make check` tries a few.

SEEDS := 1000
FIRST_SEED := 100

.PHONY: check-random
check-random: all
	@SEEDS=$(SEEDS) FIRST_SEED=$(FIRST_SEED) TEST_TIME_LIMIT=0 $(SCRIPT_ENVIRONMENT) \
		$(srcdir)/tests/harness/run tests/random/
