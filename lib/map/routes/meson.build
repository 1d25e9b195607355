core_sources += files('balance.c', 'choice.c', 'embed.c', 'refine.c', 'shorten.c', 'spread.c', 'units.c')
