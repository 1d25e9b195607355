core_sources += files('calls.c', 'ours.c', 'rounds.c', 'rules.c')
