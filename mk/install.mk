# `make install`, which honours DESTDIR.

install: all
	install -d '$(DESTDIR)$(bindir)' '$(DESTDIR)$(libdir)/pkgconfig' '$(DESTDIR)$(includedir)/tsdlc'
	install -m 755 out/bin/tsdlc '$(DESTDIR)$(bindir)'
	install -m 644 $(PUBLIC_HEADERS) '$(DESTDIR)$(includedir)/tsdlc'
	install -m 644 $(STATIC_LIBRARIES) $(LIBRARIES:%=out/lib/lib%.so.$(SOVERSION)) '$(DESTDIR)$(libdir)'
	$(foreach library,$(LIBRARIES), \
		ln -sf lib$(library).so.$(SOVERSION) '$(DESTDIR)$(libdir)/lib$(library).so' && \
		$(call pc_text,$(library),$(includedir),$(libdir)) \
			>'$(DESTDIR)$(libdir)/pkgconfig/$(library).pc' &&) true
