# One folder serves every Python on the machine, since the module has no compiled part.
pythonmoduledir = $(pkgdatadir)/python/polgrad
dist_pythonmodule_DATA = python/polgrad/__init__.py python/polgrad/py.typed

install-data-hook:
	@echo "For Python's 'import polgrad', add $(pkgdatadir)/python to PYTHONPATH."
