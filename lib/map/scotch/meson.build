# Scotch has no pkg-config file. Debian keeps its header in include/scotch, the others in include.
scotch = dependency('', required: false)
scotch_lib = cc.find_library('scotch', required: get_option('scotch'))
scotch_err = cc.find_library('scotcherr', required: get_option('scotch'))

if scotch_lib.found() and scotch_err.found()
  scotch_prefix = '#include <stdint.h>\n#include <stdio.h>'
  scotch_header = cc.has_header('scotch.h') ? 'scotch.h' : 'scotch/scotch.h'
  # Contexts came with Scotch 7.
  if cc.has_header_symbol(scotch_header, 'SCOTCH_contextInit', prefix: scotch_prefix)
    scotch = declare_dependency(dependencies: [scotch_lib, scotch_err])
    core_args += '-DHT_HAVE_SCOTCH'
    core_sources += files('partition.c', 'piece.c', 'scotch.c')
  endif
endif

if get_option('scotch').enabled() and not scotch.found()
  error('-Dscotch=enabled needs the header of Scotch 7 or later')
endif
