core_sources += files('blocks.c', 'cuts.c', 'dims.c', 'geometric.c', 'grid.c', 'map.c')
