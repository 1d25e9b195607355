core_sources += files('collective_time.c', 'grouping_links.c', 'mpi_library.c', 'pairs.c', 'run_time.c', 'traffic_loads.c')
subdir('links')
