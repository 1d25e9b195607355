test('patterns-traffic', executable('test_pattern', 'test_pattern.c', dependencies: test_dep),
     env: test_env, suite: 'unit')

scripts = {'command': 'unit', 'recognition': 'unit'}
if test_data != ''
  scripts += {'proxies': 'data'}
endif
foreach name, suite : scripts
  test('patterns-' + name, find_program('env'),
    args: [with_command, 'PYTHONPATH=' + meson.current_source_dir() / '../tools',
           'TRAFFIC=' + test_data / 'traffic', python.full_path(), '-B',
           files('test_@0@.py'.format(name))],
    depends: hiertopo_command,
    env: test_env,
    suite: suite,
    timeout: 600,
  )
endforeach
