test_data = get_option('test_data')
launch = has_mpi ? find_program('launch') : disabler()
mpiexec_path = has_mpi ? mpiexec.full_path() : ''

test_env = environment({
  'MPIEXEC': mpiexec_path,
  'TEST_DATA': test_data,
  'HWLOC_PLUGINS_PATH': '/nonexistent', # its GL plug-in probes X11 ports
})

test_dep = declare_dependency(
  link_with: static_library('support', 'support.c', dependencies: [cmocka, internal_dep]),
  include_directories: include_directories('..'),
  dependencies: [cmocka, internal_dep],
)

# Linked, not preloaded, as AddressSanitizer asks.
yield_dep = declare_dependency(
  link_whole: static_library('yield', 'yield_shim.c'),
  link_args: '-Wl,--export-dynamic-symbol=ucp_worker_progress',
  dependencies: [dependency('dl'), mpi],
)

mpi_test_dep = declare_dependency(
  link_with: static_library('mpi-support', 'mpi_support.c', dependencies: [test_dep, mpi]),
  dependencies: [test_dep, yield_dep],
)

# Invalid arithmetic fails the test: with the first only inside the library's public calls.
inner_traps_dep = declare_dependency(
  sources: files('traps.c'),
  link_args: '-Wl,--wrap=fesetenv,--wrap=hwloc_topology_load',
  dependencies: test_dep,
)
traps_dep = declare_dependency(compile_args: '-DTRAP_FROM_THE_START', dependencies: inner_traps_dep)
