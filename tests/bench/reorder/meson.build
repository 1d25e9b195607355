benchmark('modes',
          executable('bench_modes', 'bench_modes.c', dependencies: [generate_dep, simulate_dep]),
          timeout: 1800)
