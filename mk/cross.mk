# In a cross build the first stage must run here, so it has objects and a compiler of its own.

ifdef IS_CROSS
NATIVE_OBJECTS := $(STAGE1_OBJECTS:out/obj/%=out/obj/native/%)

out/obj/native/%.o: override CC := $(CC_FOR_BUILD)
out/obj/native/%.o: ALL_CPPFLAGS := $(OWN_CPPFLAGS)
out/obj/native/%.o: ALL_CFLAGS := -std=c11 $(CFLAGS_FOR_BUILD)
out/obj/native/%.o: $(srcdir)/%.c Makefile
	$(compile)
out/obj/native/%.o: out/src/%.c Makefile
	$(compile)
$(NATIVE_OBJECTS): | out/src/gen/emit/fragments.h out/src/grammar/parser.h

out/bin/tsdlc-stage1: $(NATIVE_OBJECTS)
	@mkdir -p $(@D)
	$(CC_FOR_BUILD) $(CFLAGS_FOR_BUILD) $^ -o $@
endif
