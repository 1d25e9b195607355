core_sources += files('candidates.c', 'decide.c', 'history.c', 'judge.c', 'store.c', 'wording.c')
core_sources += files('picture/bars.c', 'picture/heat.c', 'picture/picture.c')
core_sources += files('bindings.c')
subdir('report')
