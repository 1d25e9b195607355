foreach name : ['traffic', 'recording', 'caution', 'hosts', 'slots_file', 'text']
  test('tools-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [test_dep, tools_dep]),
    workdir: meson.current_source_dir(),
    env: test_env,
    suite: 'unit',
  )
endforeach

test('tools-plan', executable('test_plan', 'test_plan.c', dependencies: [test_dep, jobs_dep]),
     env: test_env, suite: 'unit', timeout: 300)

if test_data != ''
  test('tools-real_traffic',
    executable('test_real_traffic', 'test_real_traffic.c', dependencies: [test_dep]),
    env: test_env,
    suite: 'data',
  )
endif

# Python runs the command as a script would, and is the independent reader of its JSON and SVG.
python = find_program('python3')
with_command = ['HIERTOPO_COMMAND=' + hiertopo_command.full_path()]
scripts = [['map', 'unit', []], ['show', 'unit', []], ['live', 'mpi', []]]
scripts += [['training', 'unit', []]]
scripts += [['variables', 'unit', []], ['stored', 'unit', []]]
scripts += [['slurm_steps', 'unit', []], ['allocation', 'unit', []], ['overwrite', 'mpi', []]]
foreach name : ['mpich', 'openmpi']
  launcher = find_program('mpiexec.' + name, required: false)
  if launcher.found()
    scripts += [['launching', 'mpi', ['MPIEXEC=' + launcher.full_path()], '-' + name]]
  endif
endforeach

foreach script : scripts
  test('command-' + script[0] + script.get(3, ''), find_program('env'),
    args: [with_command, script[2], python.full_path(), '-B', files('test_@0@.py'.format(script[0]))],
    depends: [hiertopo_command, man_page],
    env: test_env,
    suite: script[1],
    timeout: 300,
    is_parallel: script[1] == 'unit',
  )
endforeach
