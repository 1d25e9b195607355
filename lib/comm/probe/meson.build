mpi_sources += files('exchange.c', 'measure.c', 'probe.c')
