capture = static_library('capture', 'capture.c', dependencies: test_dep)
recorded = static_library('recorded', 'test_record.c', 'traffic_neighbors.c', 'traffic_sends.c',
                          dependencies: test_dep)

foreach name : ['draft', 'table']
  test('pmpi-' + name,
       executable('test_' + name, 'test_@0@.c'.format(name), '../../lib/run/table.c',
                  dependencies: test_dep),
       env: test_env, suite: 'unit')
endforeach

# The helpers' static copy of the library must not stand in for parts of the shared one.
unexported = '-Wl,--exclude-libs,libhiertopo.a'

pmpi_launches = {
  'matrix': ['4', executable('test_matrix', 'test_matrix.c', link_with: capture,
    objects: [libpmpi.extract_objects('matrix.c')], sources: counting_sources,
    dependencies: mpi_test_dep)],
  'reorder': ['8', executable('test_reorder', 'test_reorder.c', link_with: [libpmpi, capture],
    link_args: unexported, dependencies: mpi_test_dep)],
  'record': ['4', executable('test_record', link_whole: recorded, link_with: [libpmpi, capture],
    link_args: unexported, dependencies: mpi_test_dep)],
}

# The same program unlinked, on two hosts. AddressSanitizer allows no preloading.
if get_option('b_sanitize') == 'none'
  pmpi_launches += {'preload': ['1,3', 'env', 'LD_PRELOAD=' + libpmpi.full_path(),
    executable('test_preload', link_whole: recorded, link_with: capture, dependencies: mpi_test_dep)]}
endif

foreach name, arguments : pmpi_launches
  test('pmpi-' + name, launch, args: arguments, depends: libpmpi, env: test_env, suite: 'mpi',
       timeout: 300, is_parallel: false)
endforeach

subdir('programs')
foreach name : ['run', 'run_collectives', 'run_record', 'run_safety', 'run_table', 'languages']
  test('pmpi-' + name, find_program('env'),
    args: [programs_env, 'COMMAND=' + hiertopo_command.full_path(),
           'PRELOAD=' + libpmpi.full_path(), 'LOADER=' + run_libraries[0].full_path(),
           'SANITIZED=' + ''.join(sanitize),
           find_program('python3').full_path(), '-B', files('test_@0@.py'.format(name))],
    depends: [programs, hiertopo_command, libpmpi, run_libraries],
    env: test_env, suite: 'mpi', timeout: 600, is_parallel: false)
endforeach
