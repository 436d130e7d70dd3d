# `make dist` packs the files that git tracks, or that the unpacked release lists, with prebuilt/.
# The same files give the same bytes. `make distcheck` tries that archive as a packager would.

RELEASE := tsdlc-$(VERSION)
ARCHIVE := $(RELEASE).tar.gz
distdir := out/dist
STAGE := $(distdir)/$(RELEASE)

ifneq ($(wildcard $(srcdir)/prebuilt/files),)
LIST_FILES := cat $(srcdir)/prebuilt/files
PRINT_TIME := stat -c %Y $(srcdir)/prebuilt/files
else
LIST_FILES := git -C $(srcdir) -c core.quotePath=false ls-files
PRINT_TIME := git -C $(srcdir) log -1 --format=%ct
endif

.PHONY: dist distcheck
dist: $(PREBUILT:%=out/src/%) $(MAN_PAGE)
	@rm -rf $(distdir) && mkdir -p $(STAGE)/prebuilt
	@$(LIST_FILES) >$(STAGE)/prebuilt/files && grep -qx configure $(STAGE)/prebuilt/files || \
		{ echo 'make dist needs a git checkout or an unpacked release' >&2; exit 1; }
	@tar -C $(srcdir) -cf $(distdir)/files.tar --verbatim-files-from -T - <$(STAGE)/prebuilt/files
	@tar -C $(STAGE) -xf $(distdir)/files.tar
	@tar -C out/src -cf - $(PREBUILT) | tar -C $(STAGE)/prebuilt -xf -
	@$(if $(MAN_PAGE),cp $(MAN_PAGE) $(STAGE)/prebuilt)
	@$(PRINT_CHECKSUM) >$(STAGE)/prebuilt/checksum
	@tar -C $(distdir) -c -I 'gzip -9n' -f $(distdir)/archive --format=ustar --sort=name --owner=0 \
		--group=0 --numeric-owner --mode=u+w,go=u-w,a-s \
		--mtime=@$${SOURCE_DATE_EPOCH:-$$($(PRINT_TIME))} $(RELEASE)
	@mv $(distdir)/archive $(ARCHIVE) && rm -rf $(distdir)
	@echo $(ARCHIVE)

distcheck: dist
	+MAKE='$(MAKE)' $(srcdir)/packaging/distcheck $(ARCHIVE) $(DISTCHECK_CONFIGURE_FLAGS)
