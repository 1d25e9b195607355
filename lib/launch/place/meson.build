core_sources += files(
  'advice.c',
  'alone.c',
  'bound.c',
  'choose.c',
  'claims.c',
  'gres.c',
  'machine.c',
  'nics.c',
  'peers.c',
  'place.c',
  'usage.c',
  'variables.c',
)
