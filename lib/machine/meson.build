core_sources += files('cpuset.c')
subdir('devices')
subdir('hints')
subdir('network')
