core_sources += files('fabric.c', 'hostlist.c')
