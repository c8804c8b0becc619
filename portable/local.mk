# The portable folder: see portable/pack. Its program has every library linked in but the C library,
# which stays shared so that plug-ins can be loaded.
EXTRA_DIST += portable/pack portable/README
EXTRA_PROGRAMS += portable/program portable/launcher
CLEANFILES += portable/program portable/program.map portable/launcher polgrad-*-linux-*.tar.gz

portable_program_SOURCES = $(polgrad_SOURCES)
portable_program_DEPENDENCIES = libfront.a libpolgrad.a
portable_program_LDFLAGS = -s -static-libgcc -Wl,-Map=portable/program.map
portable_program_LDADD = libfront.a libpolgrad.a $(PORTABLE_LIBS)

portable_launcher_SOURCES = portable/launcher.c
portable_launcher_LINK = $(CCLD) -s -static -o $@
portable_launcher_LDADD =

.PHONY: portable
portable: all portable/program portable/launcher
	$(AM_V_GEN)MAKE='$(MAKE)' $(srcdir)/portable/pack $(distdir)-linux-$(host_cpu)
