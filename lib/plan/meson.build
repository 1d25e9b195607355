core_sources += files('estimate.c', 'totals.c')
core_sources += files('picture/bars.c', 'picture/heat.c', 'picture/picture.c')
