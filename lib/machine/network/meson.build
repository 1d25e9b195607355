core_sources += files(
  'address.c',
  'address_wiring.c',
  'conf.c',
  'conf_line.c',
  'coordinates.c',
  'fabric.c',
  'hostlist.c',
  'links.c',
  'names.c',
  'nesting.c',
  'roster.c',
  'topology.c',
  'wiring.c',
)

if yaml.found()
  core_sources += files('topology_yaml.c', 'yaml_file.c')
  core_args += '-DHT_HAVE_YAML'
else
  core_sources += files('yaml_absent.c')
endif
