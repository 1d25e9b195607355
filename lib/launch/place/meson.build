core_sources += files('alone.c', 'bound.c', 'cores.c', 'machine.c', 'place.c', 'variables.c')
