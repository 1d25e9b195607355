core_sources += files('describe.c', 'pin.c')
subdir('layout')
subdir('place')
