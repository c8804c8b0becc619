# Every NAME.SECTION.md here becomes a man page.
pages = $(patsubst $(srcdir)/%.md,%,$(wildcard $(srcdir)/man/*.md))
EXTRA_DIST += man/prepare.awk man/finish.awk

# The reference is kept in the repository, so that it can be read there and a cross-build has it.
EXTRA_PROGRAMS += man/reference
CLEANFILES += man/reference$(EXEEXT)
.PHONY: reference
reference: man/reference$(EXEEXT)
	$(AM_V_GEN)man/reference >man/reference.part && mv man/reference.part $(srcdir)/man/polgrad-reference.7.md

if HAVE_LOWDOWN
man1_MANS = $(filter %.1,$(pages))
man3_MANS = $(filter %.3,$(pages))
man5_MANS = $(filter %.5,$(pages))
man7_MANS = $(filter %.7,$(pages))
noinst_DATA = $(pages)
CLEANFILES += $(pages)

$(pages): %: %.md man/prepare.awk man/finish.awk man/local.mk
	$(AM_V_GEN)$(MKDIR_P) man && $(AWK) -v page=$(@F) -v source='$(PACKAGE_STRING)' \
		-f $(srcdir)/man/prepare.awk $< | $(LOWDOWN) -s -Tman --out-no-smarty | \
		$(AWK) -f $(srcdir)/man/finish.awk >$@.part && mv $@.part $@
endif
