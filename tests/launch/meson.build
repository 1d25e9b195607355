print_launch = executable('print_launch', 'print_launch.c', dependencies: internal_dep)

test('launch-launcher', find_program('python3'),
  args: ['-B', files('test_launcher.py'), print_launch],
  suite: 'unit',
)
