# For the benchmark too.
simulate_dep = declare_dependency(
  link_with: static_library('simulate', 'simulate.c', dependencies: internal_dep),
  include_directories: include_directories('.'),
  dependencies: internal_dep,
)
test('reorder-divide',
     executable('test_divide', 'test_divide.c', dependencies: [traps_dep, simulate_dep]),
     env: test_env, suite: 'unit')

fixture_dep = declare_dependency(
  link_with: static_library('reorder-fixture', 'fixture.c', dependencies: mpi_test_dep),
  dependencies: mpi_test_dep,
)
reorder_test_dep = declare_dependency(dependencies: [fixture_dep, inner_traps_dep])

test('reorder-guest', launch,
     args: ['4,4', executable('test_guest', 'test_guest.c', dependencies: fixture_dep)],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)

foreach name, ranks : {'dist_graph': '8', 'bad_input': '4', 'query': '4', 'migrate': '6',
                       'modes': '8', 'live': '2,4', 'info': '4', 'proc_null': '4',
                       'lone_host': '4,4,1'}
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: reorder_test_dep)
  test('reorder-' + name, launch, args: [ranks, program], env: test_env, suite: 'mpi',
       timeout: 300, is_parallel: false)
endforeach

if has_mpi and cc.has_header_symbol('mpi.h', 'MPI_Session_init', dependencies: mpi)
  program = executable('test_sessions', 'test_sessions.c', dependencies: reorder_test_dep)
  foreach ranks : ['1', '2']
    test('sessions-' + ranks, launch, args: [ranks, program], env: test_env, suite: 'mpi',
         timeout: 300, is_parallel: false)
  endforeach
endif

halo_example = executable('halo', meson.project_source_root() / 'examples/halo.c',
                          dependencies: [hiertopo_dep, yield_dep])
foreach ranks : ['1', '3,3']
  test('example-halo-' + ranks, launch, args: [ranks, halo_example], env: test_env, suite: 'mpi',
       timeout: 300, is_parallel: false)
endforeach

if test_data != ''
  program = executable('test_lulesh', 'test_lulesh.c', dependencies: [reorder_test_dep])
  test('reorder-lulesh', launch, args: ['64', program], env: test_env, suite: 'data',
       timeout: 300, is_parallel: false)
endif
