# Nothing may yield the processor, which would hide what is measured: this needs two idle cores.
pingpong = executable('pingpong', 'pingpong.c', dependencies: [mpi, dl])
recording = meson.current_build_dir() / 'pingpong.traffic'

foreach name, words : {
  'renumber': [hiertopo_command, 'run', '--traffic', files('pair.graph'),
               '--placement', files('apart.placement')],
  'record': [hiertopo_command, 'run', '--record', recording],
}
  benchmark('pingpong-' + name, launch,
    args: ['3', 'env', 'OMPI_MCA_mpi_yield_when_idle=0', words, pingpong],
    depends: run_libraries, env: test_env, suite: 'wrappers', timeout: 300)
endforeach

large_recording = executable('bench_large_recording', 'bench_large_recording.c',
                             dependencies: internal_dep)
foreach call : ['alltoall', 'alltoallv']
  benchmark('large-recording-' + call, large_recording, args: call, timeout: 600)
endforeach
foreach words : [['alltoall', '320'], ['halo', '100']]
  benchmark('large-recording-' + '-'.join(words), large_recording, args: words, timeout: 600)
endforeach
