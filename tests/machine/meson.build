placed_dep = declare_dependency(
  link_with: static_library('placed', 'placed.c', dependencies: test_dep),
  dependencies: test_dep,
)
foreach name : ['placement', 'levels', 'pin']
  test('machine-' + name,
       executable('test_' + name, 'test_' + name + '.c', dependencies: placed_dep),
       env: test_env, suite: 'unit')
endforeach
test('machine-public', executable('test_public', 'test_public.c', dependencies: test_dep),
     args: meson.current_source_dir() / 'saved_by_1.0', env: test_env, suite: 'unit')

test('machine-survey', launch,
     args: ['3,1', executable('test_survey', 'test_survey.c', dependencies: mpi_test_dep)],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)

# A sanitizer makes every frame larger.
if get_option('b_sanitize') == 'none'
  test('machine-stack', launch,
       args: ['1,1', executable('test_stack', 'test_stack.c', dependencies: mpi_test_dep)],
       env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)
endif

if test_data != ''
  test('machine-real-nodes',
       executable('test_real_nodes', 'test_real_nodes.c', dependencies: placed_dep),
       env: test_env, suite: 'data')
endif
