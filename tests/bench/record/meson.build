# Without yield_dep, which would hide what is measured: this needs two idle cores.
benchmark('record', launch,
  args: ['2', 'env', 'HIERTOPO_RECORD=' + meson.current_build_dir() / 'pingpong.mtx',
         executable('pingpong', 'pingpong.c', link_with: libpmpi, dependencies: mpi)],
  env: test_env, timeout: 300)
