subdir('greedy')
subdir('scotch')
subdir('routes')

test('map', executable('test_map', 'test_map.c', dependencies: traps_dep), env: test_env,
     suite: 'unit')

test('example-mapper',
     executable('mapper', meson.project_source_root() / 'examples/mapper.c', dependencies: hiertopo_dep),
     suite: 'unit')
