core_sources += files('decide.c', 'wording.c')
core_sources += files('picture/bars.c', 'picture/heat.c', 'picture/picture.c')
core_sources += files('bindings.c')
