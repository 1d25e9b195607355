public_includes = include_directories('../include')
includes = [public_includes, include_directories('.')]

# Each layer adds to one of the two lists, by whether it needs MPI.
core_sources = []
mpi_sources = []
core_args = []
subdir('base')
subdir('tree')
subdir('traffic')
subdir('model')
subdir('map')
subdir('network')
subdir('machine')
subdir('launch')
subdir('plan')
if has_mpi
  subdir('comm')
  subdir('coll')
endif

core_deps = [hwloc, yaml, scotch, threads, libm]
symbols = meson.current_source_dir() / 'hiertopo.sym'

libhiertopo = both_libraries('hiertopo', core_sources, mpi_sources,
  c_args: core_args,
  include_directories: includes,
  dependencies: [core_deps, mpi],
  gnu_symbol_visibility: 'hidden',
  # It must outlast dlclose(), since MPI calls back when a communicator is freed.
  link_args: ['-Wl,--version-script=' + symbols, '-Wl,-z,nodelete',
              has_mpi ? [] : cc.get_supported_link_arguments('-Wl,--undefined-version')],
  link_depends: symbols,
  version: meson.project_version(),
  install: not is_wheel,
)

hiertopo_dep = declare_dependency(
  link_with: libhiertopo.get_shared_lib(),
  include_directories: public_includes,
  dependencies: mpi,
)
meson.override_dependency('hiertopo', hiertopo_dep)

# For the command and the tests, which also call what is not exported.
internal_dep = declare_dependency(
  link_with: libhiertopo.get_static_lib(),
  compile_args: core_args,
  include_directories: includes,
  dependencies: [core_deps, mpi],
)

if is_wheel
  subdir_done()
endif

import('pkgconfig').generate(libhiertopo,
  description: 'Rank reordering, splits and hierarchies that follow the machine, on any MPI',
  requires: mpi_requires,
)

subdir('run')
