pmpi_symbols = meson.current_source_dir() / 'pmpi.sym'

libpmpi = shared_library('hiertopo-pmpi',
  'draft.c', 'matrix.c', 'neighbor.c', 'record.c', 'reorder.c', 'send.c', 'shim.c', 'table.c',
  'tally.c',
  dependencies: [hiertopo_dep, threads],
  link_args: '-Wl,--version-script=' + pmpi_symbols,
  link_depends: pmpi_symbols,
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN', # a preloaded library must find libhiertopo by itself
)
