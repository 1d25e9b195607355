core_sources += files('cores.c', 'hosts.c', 'layout.c')
