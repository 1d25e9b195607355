core_sources += files('alone.c', 'bound.c', 'machine.c', 'place.c', 'variables.c')
