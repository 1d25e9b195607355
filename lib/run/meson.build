# The "object" of this library is the preprocessed header: no other kind of target gets all of MPI's
# compiler flags, and is made again when the header changes.
preprocessed_mpi = static_library('preprocessed-mpi', 'all_of_mpi.c',
  c_args: ['-E', '-w', cc.get_supported_arguments('-Qunused-arguments')],
  dependencies: mpi,
  build_by_default: false,
).extract_all_objects(recursive: false)

calls_table = custom_target('calls.inc',
  input: preprocessed_mpi,
  output: 'calls.inc',
  command: [find_program('wrappers.py'), '@INPUT@', '@OUTPUT@'],
)

dl = dependency('dl')
counting_sources = files('collectives.c', 'count.c', 'parts.c', 'ranks.c', 'shim.c', 'table.c',
                         'tally.c')

# Writing a file needs internals, which libhiertopo.so does not export. This copy of them has an
# error message of its own, so the function that returns it needs another name.
counting = static_library('counting', counting_sources,
  '../base/alloc.c', '../base/output.c', '../base/reader.c', '../base/status.c', '../base/words.c',
  '../traffic/profile.c',
  c_args: '-Dhiertopo_last_error=ht_file_error',
  include_directories: includes,
  dependencies: [mpi, threads],
  gnu_symbol_visibility: 'hidden',
)

pmpi_symbols = meson.current_source_dir() / 'pmpi.sym'

libpmpi = shared_library('hiertopo-pmpi', 'matrix.c', 'record.c', 'reorder.c', 'wrappers.c',
  calls_table,
  include_directories: includes,
  link_with: counting,
  dependencies: [hiertopo_dep, threads, dl],
  link_args: '-Wl,--version-script=' + pmpi_symbols,
  link_depends: pmpi_symbols,
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN', # a preloaded library must find libhiertopo by itself
)

subdir('run')
