# Seeded jobs on networks, for the benchmarks too.
jobs_dep = declare_dependency(
  link_with: static_library('jobs', 'jobs.c', dependencies: generate_dep),
  include_directories: include_directories('.'),
  dependencies: generate_dep,
)

test('routes-command', find_program('env'),
  args: ['HIERTOPO_COMMAND=' + hiertopo_command.full_path(), find_program('python3').full_path(),
         '-B', files('test_command.py')],
  depends: hiertopo_command,
  env: test_env,
  suite: 'unit',
  timeout: 300,
)

# With their own copy of the annealers' loop, which checks its sums in any type of build.
foreach name : ['domains', 'efforts', 'embed', 'hosts', 'objectives', 'sparse']
  program = executable('test_' + name, 'test_' + name + '.c',
                       meson.project_source_root() / 'lib/map/routes/anneal.c',
                       c_args: '-DHT_CHECK_INVARIANTS',
                       dependencies: [jobs_dep, traps_dep, simulate_dep])
  test('routes-' + name, program, env: test_env, suite: 'unit', timeout: 300)
endforeach

test('routes-calls', launch,
     args: ['8', executable('test_calls', 'test_calls.c', dependencies: reorder_test_dep,
                            include_directories: include_directories('../../reorder'))],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)
