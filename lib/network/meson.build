core_sources += files(
  'conf.c',
  'conf_line.c',
  'coordinates.c',
  'halving.c',
  'host_table.c',
  'hostlist.c',
  'ibnetdiscover.c',
  'infiniband.c',
  'leaves.c',
  'locate.c',
  'names.c',
  'network.c',
  'paths.c',
  'slingshot.c',
  'slurm_address.c',
  'topology.c',
  'topology_hosts.c',
  'topology_links.c',
  'write.c',
)

if yaml.found()
  core_sources += files('topology_yaml.c', 'yaml_file.c')
  core_args += '-DHT_HAVE_YAML'
endif
subdir('probe')
