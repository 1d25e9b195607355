core_sources += files('collective_time.c')
subdir('links')
