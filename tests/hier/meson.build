foreach name, sources : {'hier': 'test_hier.c', 'coll': ['test_coll.c', 'trial.c']}
  test(name, launch, args: ['8', executable('test_' + name, sources, dependencies: mpi_test_dep)],
       env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)
endforeach

test('coll-choice', executable('test_choice', 'test_choice.c', dependencies: traps_dep),
     env: test_env, suite: 'unit')
test('coll-resources', launch,
     args: ['4', executable('test_resources', 'test_resources.c', 'trial.c', '../faults/failing_heap.c',
                            dependencies: mpi_test_dep, link_args: wrapped)],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)

fake_hosts = executable('test_fake_hosts', 'test_fake_hosts.c', 'trial.c', dependencies: mpi_test_dep)
test('coll-fake-hosts', launch, args: ['4,3,2', fake_hosts],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)
test('coll-session', launch, args: ['1,2', fake_hosts, 'session'],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)

foreach name : ['leaders', 'tree_bcast']
  example = executable(name, meson.project_source_root() / 'examples' / name + '.c',
                       dependencies: [hiertopo_dep, yield_dep])
  test('example-' + name, launch, args: ['2,3', example],
       env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)
endforeach
