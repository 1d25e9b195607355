core_sources += files('layout.c', 'layout_build.c', 'layout_tree.c')
mpi_sources += files('hier.c', 'levels.c', 'queries.c', 'stages.c')
