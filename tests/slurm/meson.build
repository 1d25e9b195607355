# Debian's Slurm starts Debian's two MPIs.
if get_option('mpi') not in ['mpich', 'openmpi']
  subdir_done()
endif

slurm_app = executable('app', 'app.c', dependencies: [mpi, yield_dep])

test('slurm', find_program('env'),
  args: ['MPI=' + get_option('mpi'), 'APP=' + slurm_app.full_path(),
         'HIERTOPO_COMMAND=' + hiertopo_command.full_path(),
         'PYTHONPATH=@0@/tests/tools:@0@/tests/devices'.format(meson.project_source_root()),
         files('run'), find_program('python3').full_path(), '-B', files('test_slurm.py'), '-v'],
  depends: [slurm_app, hiertopo_command, run_libraries],
  env: test_env,
  suite: 'slurm',
  timeout: 1200,
  is_parallel: false,
)
