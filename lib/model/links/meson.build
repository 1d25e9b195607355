core_sources += files('links.c', 'loads.c', 'torus.c')
