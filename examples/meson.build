# The examples are built and run with the tests. This is the target behind examples/run.
run_target('demo',
  command: [launch, '16', halo_example],
  env: {
    'MPIEXEC': mpiexec.full_path(),
    'HIERTOPO_NODE': 'pack:2 core:4 pu:1',
    'HIERTOPO_PLACEMENT': meson.current_source_dir() / 'cluster.placement',
  },
)
