core_sources += files(
  'adjacency.c',
  'dense.c',
  'edges.c',
  'fields.c',
  'market.c',
  'metis.c',
  'monitoring.c',
  'pairs.c',
  'profile.c',
  'profile_file.c',
  'recording.c',
  'scotch_graph.c',
)
