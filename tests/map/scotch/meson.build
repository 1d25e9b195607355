if scotch.found()
  test('scotch', executable('test_scotch', 'test_scotch.c', dependencies: traps_dep),
       env: test_env, suite: 'unit')
endif

if scotch.found() and test_data != ''
  test('scotch-uneven',
       executable('test_uneven', 'test_uneven.c', dependencies: traps_dep),
       env: test_env, suite: 'data')
endif
