core_sources += files('describe.c', 'launcher.c', 'pin.c')
subdir('layout')
subdir('place')
