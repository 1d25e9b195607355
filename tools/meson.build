# main.c picks a subcommand: map.c, show.c or split.c. They are made of
#   cli/      flags, escaping, output files and progress
#   formats/  the readers of traffic and slots
#   job/      the machine, described or live, and saving it
#   outline/  the tree and the remarks of `show`
#   plan/     the launch files, the summary and the picture of `map`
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
    'cli/buffer.c',
    'cli/command.c',
    'cli/output.c',
    'cli/progress.c',
    'cli/text.c',
    'job/cores.c',
    'job/layout.c',
    'job/live.c',
    'job/machine.c',
    'job/save.c',
    'job/save_network.c',
    'job/switches.c',
    'outline/faults.c',
    'outline/outline.c',
    'outline/outline_print.c',
    'plan/heat.c',
    'plan/launch.c',
    'plan/launch_file.c',
    'plan/picture.c',
    'plan/summary.c',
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
