cmocka = dependency('cmocka', fallback: ['cmocka', 'cmocka_dep'], required: get_option('tests'))

# Without MPI, whatever is made of a disabler is left out: `mpi`, `mpiexec`, and in support/ `launch`
# and the dependencies of MPI programs.
if not has_mpi
  mpi = disabler()
  mpiexec = disabler()
elif get_option('mpiexec') != ''
  mpiexec = find_program(get_option('mpiexec'))
else
  mpiexec = find_program('mpiexec.' + get_option('mpi'), 'mpiexec', required: get_option('tests'))
endif

can_test = cmocka.found() and (not has_mpi or mpiexec.found())
if not can_test
  subdir_done()
endif

subdir('support')
subdir('base')
subdir('tree')
subdir('machine')
subdir('network')
subdir('split')
subdir('reorder')
subdir('map')
subdir('grid')
subdir('tools')
subdir('devices')
subdir('report')
subdir('patterns')
subdir('launch')
subdir('bindings')
subdir('faults')
subdir('hier')
subdir('fuzz')
subdir('release')
if has_mpi
  subdir('wrappers')
  subdir('mixes')
  subdir('slurm')
else
  # These scripts start jobs by themselves.
  add_test_setup('without_mpi', exclude_suites: 'mpi', is_default: true)
endif
if test_data == ''
  # Meson takes this exit status for a skipped test.
  test('all tests that need -Dtest_data', find_program('sh'), args: ['-c', 'exit 77'], suite: 'data')
endif
if get_option('benchmarks').require(has_mpi, error_message: 'they need MPI').allowed()
  subdir('bench')
endif
