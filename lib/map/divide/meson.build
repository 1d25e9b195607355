core_sources += files('cut.c', 'divide.c', 'edges.c', 'mail.c', 'plan.c', 'task.c')
