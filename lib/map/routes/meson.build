core_sources += files('anneal.c', 'balance.c', 'choice.c', 'embed.c', 'refine.c', 'shorten.c', 'spread.c',
                      'swaps.c', 'units.c')
