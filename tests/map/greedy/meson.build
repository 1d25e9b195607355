# Seeded problems, for the benchmarks too.
generate_dep = declare_dependency(
  link_with: static_library('generate', 'flaws.c', 'generate.c', dependencies: test_dep),
  include_directories: include_directories('.'),
  dependencies: test_dep,
)

foreach name : ['holes', 'noise', 'properties', 'structure']
  test('greedy-' + name,
       executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [generate_dep, traps_dep]),
       env: test_env, suite: 'unit', timeout: 120)
endforeach

test('greedy-threads',
     executable('test_threads', 'test_threads.c', dependencies: [generate_dep, traps_dep],
                link_args: '-Wl,--wrap=calloc,--wrap=realloc,--wrap=pthread_create'),
     env: test_env, suite: 'unit', timeout: 120)

if test_data != ''
  test('greedy-instances',
       executable('test_instances', 'test_instances.c', dependencies: [generate_dep, traps_dep]),
       env: test_env, suite: 'data', timeout: 300)
endif
