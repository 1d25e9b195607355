core_sources += files('bundles.c', 'splits.c', 'training.c')
