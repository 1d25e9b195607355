core_sources += files('described.c', 'hint.c', 'host_groups.c', 'job_groups.c', 'pack.c', 'table.c',
                      'verdicts.c')
