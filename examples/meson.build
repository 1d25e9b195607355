# The examples are built and run with the tests. This is the target behind examples/run.
if has_mpi
  run_target('demo',
    command: [launch, '16', halo_example],
    env: {
      'MPIEXEC': mpiexec.full_path(),
      'HIERTOPO_NODE': 'pack:2 core:4 pu:1',
      'HIERTOPO_PLACEMENT': meson.current_source_dir() / 'cluster.placement',
    },
  )
else
  run_target('demo', command: [hiertopo_command, 'map', 'torus:4x4', '--node', 'pack:2 core:4 pu:1',
                               '--placement', files('cluster.placement')])
endif

test('example-plan', executable('plan', 'plan.c', dependencies: hiertopo_dep),
     args: files('../tests/tools/ring_recorded_by_1.0.mtx'), env: test_env, suite: 'unit')
