# network.c is the object. Its sources build one, and locate.c chooses among them.
core_sources += files(
  'halving.c', 'hostlist.c', 'locate.c', 'names.c', 'network.c', 'write.c',
  'infiniband/ibnetdiscover.c', 'infiniband/leaves.c', 'infiniband/read.c',
  'probe/cluster.c', 'probe/cut.c', 'probe/infer.c', 'probe/latency.c', 'probe/levels.c',
  'probe/result.c', 'probe/rounds.c',
  'sources/coordinates.c', 'sources/host_table.c', 'sources/node_name.c', 'sources/paths.c',
  'sources/slingshot.c', 'sources/slurm_address.c',
  'topology/conf.c', 'topology/conf_line.c', 'topology/hosts.c', 'topology/links.c',
  'topology/read.c', 'topology/topology.c',
)

if yaml.found()
  core_sources += files('topology/yaml.c', 'topology/yaml_file.c')
  core_args += '-DHT_HAVE_YAML'
endif
