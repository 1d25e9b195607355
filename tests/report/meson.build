test('report-warning', executable('test_warning', 'test_warning.c', dependencies: test_dep),
     env: test_env, suite: 'unit')

report_path = 'PYTHONPATH=' + ':'.join(meson.current_source_dir(),
                                       meson.current_source_dir() / '../tools',
                                       meson.current_source_dir() / '../devices')
foreach name : ['findings', 'pages', 'browser']
  test('report-' + name, find_program('env'),
    args: [with_command, report_path, python.full_path(), '-B', files('test_@0@.py'.format(name))],
    depends: hiertopo_command,
    env: test_env,
    suite: 'unit',
    timeout: 300,
  )
endforeach
