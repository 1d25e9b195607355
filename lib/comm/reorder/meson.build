mpi_sources += files('record.c')
