core_sources += files('abort.c', 'describe.c', 'launcher.c', 'pin.c', 'pmi.c')
subdir('layout')
subdir('place')
