test('tree', executable('test_tree', 'test_tree.c', dependencies: test_dep),
     env: test_env, suite: 'unit', timeout: 120)
