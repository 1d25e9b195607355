mpi_sources += files('arguments.c', 'cart.c', 'choice.c', 'dims.c', 'place.c')
