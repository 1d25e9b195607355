if have_simgrid
  exchange = shared_module('exchange', 'exchange.c', dependencies: smpi)
  benchmark('routes-simulated', find_program('simulate.py'),
            args: [hiertopo_command, exchange], suite: 'routes', timeout: 1800)
  if test_data != ''
    benchmark('routes-proxies', find_program('proxies.py'),
              args: [hiertopo_command, exchange, test_data / 'traffic/proxies'],
              suite: 'routes', timeout: 1800)
  endif
endif

if not scotch.found()
  subdir_done()
endif

bench_routes = executable('bench_routes', 'bench_routes.c', 'scotch_torus.c', dependencies: jobs_dep)
benchmark('routes-generated', bench_routes, args: '11', suite: 'routes', timeout: 900)
benchmark('routes-large', bench_routes, args: 'large', suite: 'routes', timeout: 900)
if test_data != ''
  foreach effort : ['default', 'best']
    benchmark('routes-folder-' + effort, bench_routes, args: [test_data / 'routing/instances', effort],
              suite: 'routes', timeout: 900)
  endforeach
endif
