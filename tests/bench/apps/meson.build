benchmark('large-grids', executable('large_grids', 'large_grids.c', dependencies: grids_dep),
          suite: 'apps', timeout: 900)

if mpi_abi == 'Open MPI'
  benchmark('real-programs', find_program('real/compare.py'), args: hiertopo_command,
            depends: run_libraries, env: {'PYTHONDONTWRITEBYTECODE': '1'}, suite: 'emulated',
            timeout: 7200)
  foreach mode : ['bytes', 'times']
    benchmark('mixes-' + mode, compare_mixes, args: [mode, mixes_args], depends: run_libraries,
              suite: 'emulated', timeout: 3600)
  endforeach
endif

if have_simgrid
  # Stripped, since SimGrid loads a copy for each rank.
  apps = shared_module('apps', 'apps.c', 'patterns.c', dependencies: simgrid_dep, link_args: '-s')
  run_apps = find_program('run')
  fat_tree = files('../../support/fat_tree.xml')

  foreach per_host : ['16', '32']
    foreach placement : ['block', 'round-robin']
      benchmark('exchange-@0@-@1@'.format(per_host, placement), run_apps,
                args: [apps, fat_tree, 'exchange', per_host, placement], suite: 'apps', timeout: 900)
    endforeach
  endforeach
  benchmark('cost-16-round-robin', run_apps, args: [apps, fat_tree, 'cost', '16', 'round-robin'],
            suite: 'apps', timeout: 900)
endif
