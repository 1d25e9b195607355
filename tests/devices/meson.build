report = executable('report', 'report.c',
                    dependencies: [hiertopo_dep, yield_dep, dependency('openmp', required: false)])

# Each has a name, a suite, variables, and perhaps a suffix.
scripts = [['model', 'unit', []], ['place', 'unit', []], ['drivers', 'unit', []],
           ['servers', 'unit', []], ['claims', 'unit', []], ['gres', 'unit', []]]
if has_mpi
  scripts += [['library', 'mpi', ['REPORT=' + report.full_path()]]]
endif
if test_data != '' and find_program('hwloc-calc', required: false).found()
  scripts += [['real_nodes', 'data', []]]
endif
foreach name : ['mpich', 'openmpi']
  launcher = find_program('mpiexec.' + name, required: false)
  if launcher.found()
    scripts += [['launched', 'mpi', ['MPIEXEC=' + launcher.full_path()], '-' + name]]
  endif
endforeach

foreach script : scripts
  test('devices-' + script[0] + script.get(3, ''), find_program('env'),
    args: [with_command, 'PYTHONPATH=' + meson.current_source_dir() / '../tools', script[2],
           python.full_path(), '-B', files('test_@0@.py'.format(script[0]))],
    depends: [hiertopo_command, has_mpi ? report : [], run_libraries],
    env: test_env,
    suite: script[1],
    timeout: 300,
    is_parallel: script[1] != 'mpi',
  )
endforeach
