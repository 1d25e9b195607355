network_test_dep = declare_dependency(
  link_with: static_library('network-support', 'network_support.c', dependencies: test_dep),
  dependencies: test_dep,
)

foreach name : ['address', 'conf', 'coordinates', 'discovery', 'hostlist', 'infiniband', 'nesting',
                'probe', 'rates', 'yaml']
  test('network-' + name,
       executable('test_' + name, 'test_' + name + '.c', dependencies: network_test_dep),
       env: test_env, suite: 'unit')
endforeach

if test_data != ''
  test('network-sites', executable('test_sites', 'test_sites.c', dependencies: network_test_dep),
       env: test_env, suite: 'data')
endif

quick_probe = executable('quick_probe', 'quick_probe.c', dependencies: [internal_dep, yield_dep])

foreach name : ['command', 'sharing']
  test('network-' + name, find_program('env'),
    args: ['HIERTOPO_COMMAND=' + hiertopo_command.full_path(),
           'QUICK_PROBE=' + quick_probe.full_path(), find_program('python3').full_path(),
           '-B', files('test_' + name + '.py')],
    depends: [hiertopo_command, run_libraries, quick_probe],
    env: test_env,
    suite: 'mpi',
    timeout: 300,
    is_parallel: false,
  )
endforeach
