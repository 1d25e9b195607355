core_sources += files(
  'adjacency.c',
  'amounts.c',
  'dense.c',
  'fields.c',
  'market.c',
  'metis.c',
  'monitoring.c',
  'read.c',
  'recording.c',
  'scotch_graph.c',
  'traffic.c',
)
