# The scanner and the parser. Bison writes its header's name into the parser, so it works in a
# temporary folder rather than under a temporary name.

out/src/grammar/parser.c: $(srcdir)/grammar/tsdl.y
	@mkdir -p $(@D)/new
	cd $(@D)/new && $(BISON) -Wall -Werror --header=parser.h -o parser.c '$(abspath $<)'
	@mv $(@D)/new/parser.h $(@D)/new/parser.c $(@D) && rmdir $(@D)/new
out/src/grammar/parser.h: out/src/grammar/parser.c ;

out/src/grammar/scanner.c: $(srcdir)/grammar/tsdl.l
	@mkdir -p $(@D)
	$(FLEX) -t $< >$@.new
	@mv $@.new $@

out/obj/grammar/scanner.o: out/src/grammar/parser.h
