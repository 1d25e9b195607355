core_sources += files('collective_time.c', 'pairs.c', 'run_time.c', 'traffic_loads.c')
subdir('links')
