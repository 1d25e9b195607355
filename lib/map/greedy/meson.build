core_sources += files(
  'arena.c', 'bisect.c', 'coarsen.c', 'divide.c', 'greedy.c', 'refine.c', 'subgraph.c', 'walk.c',
  'worker.c',
)
