# The links' bytes do not depend on the load of the machine. MPICH 4.0 hangs on the emulated cluster.
mixes = executable('mixes', '../bench/apps/mixes/mixes.c', dependencies: [mpi, yield_dep])
compare_mixes = find_program('../bench/apps/mixes/compare.py')
mixes_args = [hiertopo_command, mixes, '--mpiexec', mpiexec.full_path()]

if mpi_abi == 'Open MPI' and get_option('b_sanitize') == 'none'
  test('mixes', compare_mixes, args: ['cases', mixes_args, '--only', '6', '7', '8'],
       depends: run_libraries, env: test_env, suite: 'mpi', timeout: 600, is_parallel: false)
endif
