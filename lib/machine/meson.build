core_sources += files(
  'affinity.c',
  'cpukinds.c',
  'cpuset.c',
  'described.c',
  'discover.c',
  'flatten.c',
  'host.c',
  'job.c',
  'levels.c',
  'load.c',
  'node.c',
  'pin.c',
  'placement.c',
)
subdir('devices')
subdir('hints')
subdir('network')
