benchmark('modes',
          executable('bench_modes', 'bench_modes.c', dependencies: [generate_dep, simulate_dep]),
          timeout: 1800)

# A sanitizer's runtime cannot be loaded into SimGrid's own program.
if have_simgrid and get_option('b_sanitize') == 'none'
  test('reorder-simulated', find_program('simulate'),
    args: [shared_module('test_simulated', 'test_simulated.c', dependencies: simgrid_dep),
           files('../../support/fat_tree.xml'), '64'],
    env: test_env, suite: 'mpi', timeout: 60,
  )
endif
