core_sources += files('greedy.c')
