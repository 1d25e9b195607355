scotch = dependency('', required: false)
