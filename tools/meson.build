tools_includes = include_directories('.')

# The file formats, for the command and for tests, fuzzers and benchmarks.
formats_sources = files(
  'formats/dense.c',
  'formats/edges.c',
  'formats/fields.c',
  'formats/market.c',
  'formats/metis.c',
  'formats/monitoring.c',
  'formats/recording.c',
  'formats/slots_file.c',
)
formats_dep = declare_dependency(
  link_with: static_library('formats', formats_sources, dependencies: internal_dep),
  include_directories: tools_includes,
  dependencies: internal_dep,
)

# What the subcommands are made of, for the command and for its tests.
tools_dep = declare_dependency(
  link_with: static_library('tools',
    'buffer.c',
    'command.c',
    'cores.c',
    'faults.c',
    'heat.c',
    'launch.c',
    'launch_file.c',
    'layout.c',
    'live.c',
    'machine.c',
    'outline.c',
    'outline_print.c',
    'output.c',
    'picture.c',
    'progress.c',
    'save.c',
    'save_network.c',
    'summary.c',
    'switches.c',
    'text.c',
    dependencies: formats_dep,
  ),
  dependencies: formats_dep,
)

hiertopo_command = executable('hiertopo',
  'main.c',
  'map.c',
  'show.c',
  'split.c',
  dependencies: tools_dep,
  install: true,
)
install_man('hiertopo.1')
