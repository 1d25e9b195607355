benchmark('split', executable('bench_split', 'bench_split.c', dependencies: test_dep),
          args: test_data == '' ? [] : [test_data / 'machines/tioga-mi250x.xml'],
          env: test_env, timeout: 600)
