core_sources += files('alone.c', 'bound.c', 'choose.c', 'machine.c', 'peers.c', 'place.c', 'variables.c')
