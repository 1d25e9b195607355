foreach name : ['hint', 'hostlist', 'network', 'pattern', 'placement', 'slots', 'traffic']
  target = files('fuzz_' + name + '.c')
  test('fuzz-inputs-' + name,
    executable('replay_' + name, target, 'replay.c', dependencies: [internal_dep]),
    args: meson.current_source_dir() / 'corpus' / name,
    env: test_env,
    suite: 'unit',
  )
  if get_option('fuzzers')
    executable('fuzz_' + name, target, dependencies: [internal_dep],
               link_args: '-fsanitize=fuzzer')
  endif
endforeach
