core_sources += files('cluster.c', 'cut.c', 'infer.c', 'result.c', 'rounds.c')
