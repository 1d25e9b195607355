core_sources += files('hosts.c', 'layout.c')
