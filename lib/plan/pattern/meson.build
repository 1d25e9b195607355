core_sources += files('axes.c', 'diagonals.c', 'guess.c', 'recognize.c', 'rows.c', 'trial.c')
core_sources += files('truth.c')
