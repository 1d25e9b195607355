core_sources += files('calls.c', 'costs.c', 'findings.c', 'report.c', 'times.c')
core_sources += files('charts.c', 'html.c', 'json.c', 'page.c', 'public.c', 'sentences.c', 'text.c')
