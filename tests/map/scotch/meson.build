if scotch.found()
  test('scotch', executable('test_scotch', 'test_scotch.c', dependencies: test_dep),
       env: test_env, suite: 'unit')
endif
