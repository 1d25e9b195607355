project('app', 'c')

executable('app', 'app.c', dependencies: dependency('hiertopo', fallback: 'hiertopo'))
