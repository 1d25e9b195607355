# For simulated clusters: the library once more, compiled for SimGrid's MPI. A benchmark is a
# shared_module with simgrid_dep; linked statically, so that simulated ranks share no globals.
simgrid = dependency('simgrid', required: false)
smpirun = find_program('smpirun', required: false)
have_simgrid = simgrid.found() and smpirun.found() and get_option('mpi') != 'wrapper'
if have_simgrid
  smpi = declare_dependency(
    compile_args: ['-isystem', simgrid.get_variable('includedir') / 'smpi',
                   '-include', 'smpi/smpi_helpers.h', '-DHIERTOPO_MPI_ABI_H', '-include', 'mpi.h'],
    dependencies: simgrid,
  )
  simgrid_dep = declare_dependency(
    link_with: static_library('hiertopo-simgrid', mpi_sources,
      objects: libhiertopo.get_shared_lib().extract_objects(core_sources),
      c_args: core_args,
      include_directories: includes,
      dependencies: smpi,
    ),
    include_directories: includes,
    dependencies: [smpi, core_deps],
  )
endif

subdir('map')
subdir('routes')
subdir('split')
subdir('reorder')
subdir('apps')
subdir('coll')
subdir('record')
subdir('python')
subdir('report')
subdir('training')
