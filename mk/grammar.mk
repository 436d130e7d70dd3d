# The scanner and the parser. Both programs write the names of their files into their output, which
# goes into releases, so they are given the same relative names wherever the build is.

ifndef USES_PREBUILT
out/src/grammar/parser.c: $(srcdir)/grammar/tsdl.y $(srcdir)/mk/grammar.mk
	@mkdir -p $(@D)/new/grammar && cat $< >$(@D)/new/grammar/tsdl.y
	cd $(@D)/new && $(BISON) -Wall -Werror --header=parser.h -o parser.c grammar/tsdl.y
	@mv $(@D)/new/parser.h $(@D)/new/parser.c $(@D) && rm -r $(@D)/new
out/src/grammar/parser.h: out/src/grammar/parser.c ; $(look_again)

out/src/grammar/scanner.c: $(srcdir)/grammar/tsdl.l $(srcdir)/mk/grammar.mk
	@mkdir -p $(@D)
	(cd $(srcdir) && $(FLEX) -t grammar/tsdl.l) >$@.new
	@mv $@.new $@
endif

out/obj/grammar/scanner.o: out/src/grammar/parser.h
