mpi_sources += files('color.c', 'device.c', 'filesystem.c', 'split.c')
