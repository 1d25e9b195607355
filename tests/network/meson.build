test('hostlist', executable('test_hostlist', 'test_hostlist.c', dependencies: test_dep),
     env: test_env, suite: 'unit')
