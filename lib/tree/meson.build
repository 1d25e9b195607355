core_sources += files('contiguous.c', 'exchange.c', 'knomial.c', 'narray.c', 'tree.c')
