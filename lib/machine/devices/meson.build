core_sources += files('assign.c', 'device.c', 'distance.c', 'share.c')
