core_sources += files('auto.c', 'cost.c', 'graph.c', 'map.c', 'registry.c', 'slots.c')
subdir('greedy')
subdir('scotch')
subdir('grid')
