mixes = executable('report_mixes', 'mixes.c', dependencies: mpi)

# MPICH 4.0 does not end on the emulated cluster.
if mpi_abi == 'Open MPI'
  benchmark('report', python, args: ['-B', files('planted.py'), hiertopo_command, mixes],
            depends: run_libraries, env: test_env, timeout: 600)
endif
