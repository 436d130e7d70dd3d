# `make install` and `make uninstall`, which honour DESTDIR. Both follow the one list below, and
# neither writes to the build, so the folders may be changed on make's command line.

cmakedir := $(libdir)/cmake/tsdlc
pkgconfigdir := $(libdir)/pkgconfig
pkgdatadir := $(datadir)/tsdlc
completionsdir := $(datadir)/bash-completion/completions

# Each line calls one action with a folder and what goes there.
define runtime_files
$(call $(1)_data,$(includedir)/tsdlc,$(PUBLIC_HEADERS))
$(call $(1)_data,$(libdir),$(STATIC_LIBRARIES) $(LIBRARIES:%=out/lib/lib%.so.$(SOVERSION)))
$(foreach library,$(LIBRARIES),$(call $(1)_link,$(libdir),lib$(library).so)
$(call $(1)_output,$(pkgconfigdir),$(library).pc,$(call installed_pc_text,$(library)))
)
$(call $(1)_filled,$(cmakedir),cmake/tsdlcConfig.cmake)
$(call $(1)_filled,$(cmakedir),cmake/tsdlcConfigVersion.cmake)
$(call $(1)_filled,$(cmakedir),cmake/tsdlcGenerate.cmake)
$(call $(1)_filled,$(pkgdatadir),make/tsdlc.mk)
endef

define tool_files
$(call $(1)_program,$(bindir),out/bin/tsdlc)
$(if $(MAN_PAGE),$(call $(1)_data,$(mandir)/man1,$(MAN_PAGE)))
$(call $(1)_data,$(completionsdir),$(srcdir)/packaging/completion/tsdlc)
$(call $(1)_data,$(docdir),$(wildcard $(srcdir)/docs/*.md) $(srcdir)/LICENSE)
endef

quote = '$(subst ','\'',$(1))'
staged = $(call quote,$(DESTDIR)$(1))
space := $() $()

# A cross build's tool does not run here, so users' builds take the one on their PATH.
USERS_TOOL = $(if $(and $(HAS_TOOL),$(if $(IS_CROSS),,native)),$(bindir)/tsdlc,tsdlc)
CORE_NAMES = $(filter-out runtime/%,$(CORE_FILES))
FILL = sed $(foreach name,VERSION SOVERSION USERS_TOOL CORE_NAMES includedir libdir cmakedir, \
	-e 's|@$(name)@|$($(name))|g')

under_prefix = $(subst |,,$(subst |$(prefix)/,$${prefix}/,|$(1)))
installed_pc_text = $(call pc_text,$(1),$(call under_prefix,$(includedir)),$(call \
	under_prefix,$(libdir)),'prefix=$(prefix)' $($(1)_PC_LINES))
tsdlc_PC_LINES = 'makefile=$(subst $(space),\ ,$(pkgdatadir))/tsdlc.mk' \
	'core_sources=$(filter %.c,$(CORE_NAMES))'

make_folder = (umask 022 && mkdir -p $(call staged,$(1)))
add_program = $(make_folder) && install -m 755 $(2) $(call staged,$(1))
add_data = $(make_folder) && install -m 644 $(2) $(call staged,$(1))
add_link = ln -sf $(2).$(SOVERSION) $(call staged,$(1)/$(2))
add_output = $(make_folder) && $(remove_output) && (umask 022 && $(3) >$(call staged,$(1)/$(2)))
add_filled = $(call add_output,$(1),$(notdir $(2)),$(FILL) $(srcdir)/packaging/$(2).in)

remove_data = rm -f $(foreach file,$(notdir $(2)),$(call staged,$(1)/$(file)))
$(foreach kind,program link output filled,$(eval remove_$(kind) = $$(remove_data)))

# The paths are written into files of pkg-config, CMake and make, which share no way to escape these.
UNUSABLE := " \# $$ % & ' , : ; \ ` |
unusable_found = $(strip $(foreach sign,$(UNUSABLE), \
	$(findstring $(sign),$(prefix)$(bindir)$(libdir)$(includedir)$(datadir))))

install: all
	$(if $(unusable_found),$(error cannot install to a path that holds $(unusable_found)))
	$(call runtime_files,add)
	$(if $(HAS_TOOL),$(call tool_files,add))

uninstall:
	$(call runtime_files,remove)
	$(if $(HAS_TOOL),$(call tool_files,remove))
	@for folder in $(call staged,$(includedir)/tsdlc) \
		$(foreach name,cmakedir pkgdatadir docdir,$(call staged,$($(name)))); do \
		test ! -d "$$folder" || rmdir --ignore-fail-on-non-empty "$$folder"; done
