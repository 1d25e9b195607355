core_sources += files('candidates.c', 'decide.c', 'judge.c', 'wording.c')
core_sources += files('picture/bars.c', 'picture/heat.c', 'picture/picture.c')
core_sources += files('bindings.c')
