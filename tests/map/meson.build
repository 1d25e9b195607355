subdir('greedy')
subdir('scotch')

test('map', executable('test_map', 'test_map.c', dependencies: test_dep), env: test_env,
     suite: 'unit')
