cmocka = dependency('cmocka', fallback: ['cmocka', 'cmocka_dep'], required: get_option('tests'))

if get_option('mpiexec') != ''
  mpiexec = find_program(get_option('mpiexec'))
else
  mpiexec = find_program('mpiexec.' + get_option('mpi'), 'mpiexec', required: get_option('tests'))
endif

can_test = cmocka.found() and mpiexec.found()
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
subdir('wrappers')
subdir('tools')
subdir('mixes')
subdir('devices')
subdir('report')
subdir('launch')
subdir('slurm')
subdir('bindings')
subdir('faults')
subdir('hier')
subdir('fuzz')
subdir('release')
if test_data == ''
  # Meson takes this exit status for a skipped test.
  test('all tests that need -Dtest_data', find_program('sh'), args: ['-c', 'exit 77'], suite: 'data')
endif
if get_option('benchmarks').allowed()
  subdir('bench')
endif
