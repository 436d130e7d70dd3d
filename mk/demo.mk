# `make demo` traces an example program and reads its trace, in out/demo.

.PHONY: demo
demo: all
	@rm -rf out/demo && mkdir out/demo
	@cd out/demo && PATH='$(abspath out/bin)':"$$PATH" $(SCRIPT_ENVIRONMENT) \
		'$(abspath $(srcdir))/examples/worker-pool/demo'
