core_sources += files('fabric.c')
