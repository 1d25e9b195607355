core_sources += files('cables.c', 'collective_time.c', 'grouping_links.c', 'main_loop.c', 'mpi_library.c', 'pairs.c')
core_sources += files('phase_time.c', 'run_time.c', 'traffic_loads.c', 'wide_flows.c')
subdir('collectives')
subdir('links')
