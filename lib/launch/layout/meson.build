core_sources += files('allocation.c', 'hosts.c', 'layout.c')
