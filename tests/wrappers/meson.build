foreach name, sources : {
  'draft': [],
  'history': [],
  'identity': files('../../lib/run/identity.c'),
  'mpi_library': [],
  'phases': files('../../lib/run/record/epochs.c', '../../lib/run/record/phases.c',
                  '../../lib/run/record/table.c'),
  'table': files('../../lib/run/record/table.c'),
}
  test('wrappers-' + name,
       executable('test_' + name, 'test_@0@.c'.format(name), sources, dependencies: test_dep),
       env: test_env, suite: 'unit')
endforeach

test('wrappers-messages', launch,
     args: ['7', executable('test_messages', 'test_messages.c', '../../lib/run/record/parts.c',
                            dependencies: mpi_test_dep)],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)

subdir('programs')
foreach name : ['run', 'run_collectives', 'run_files', 'run_habits', 'run_learning', 'run_pattern',
                'run_record', 'run_safety', 'run_table']
  test('wrappers-' + name, find_program('env'),
    args: [programs_env, 'COMMAND=' + hiertopo_command.full_path(),
           'MPI_ABI=' + mpi_abi, 'LOADER=' + run_libraries[0].full_path(), 'SANITIZED=' + ''.join(sanitize),
           find_program('python3').full_path(), '-B', files('test_@0@.py'.format(name))],
    depends: [programs, hiertopo_command, run_libraries],
    env: test_env, suite: 'mpi', timeout: 600, is_parallel: false)
endforeach
