split_cases_dep = declare_dependency(
  link_with: static_library('split-cases', 'cases.c', 'check.c', 'nodes.c', dependencies: test_dep),
  dependencies: test_dep,
)

test('split-hints', executable('test_hint', 'test_hint.c', dependencies: test_dep),
     args: files('../../docs/library.md'), env: test_env, suite: 'unit')
test('split-sharing', executable('test_share', 'test_share.c', dependencies: test_dep),
     env: test_env, suite: 'unit')
test('split-groups', executable('test_groups', 'test_groups.c', dependencies: split_cases_dep),
     env: test_env, suite: 'unit')

test('split', launch,
     args: ['3,5', executable('test_split', 'test_split.c',
                              dependencies: [split_cases_dep, mpi_test_dep])],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)
test('split-pair', launch,
     args: ['2', executable('test_pair', 'test_pair.c', dependencies: mpi_test_dep)],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)
test('split-context', launch,
     args: ['3,1', executable('test_context', 'test_context.c', dependencies: mpi_test_dep)],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)

gpu_example = executable('gpu', meson.project_source_root() / 'examples/gpu.c',
                         dependencies: [hiertopo_dep, yield_dep])
test('split-programs', find_program('test_programs'),
     args: [hiertopo_command, gpu_example, launch.full_path()],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)

if test_data != ''
  test('split-machines',
       executable('test_machines', 'test_machines.c', dependencies: split_cases_dep),
       env: test_env, suite: 'data')
endif
