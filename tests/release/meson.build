test('layers', find_program('layers'), suite: 'release')
test('circles', find_program('check_circles.py'), args: meson.project_build_root(),
     depends: [libhiertopo.get_shared_lib(), run_libraries, hiertopo_command], suite: 'release')
test('docs', find_program('check_docs.py'), suite: 'release')
test('flags', write_flags[0], args: [write_flags[1], write_flags[2], '--check'], suite: 'release')
test('spack-recipe', find_program('python3'), args: ['-B', files('test_spack.py')], suite: 'release')
if find_program('abidiff', required: false).found()
  test('abi-comparison', find_program('test_compare_abi.py'),
       env: {'CC': ' '.join(cc.cmd_array())}, suite: 'release', timeout: 120)
endif

if not has_mpi
  test('without-mpi', find_program('env'),
    args: [with_command, 'BUILD=' + meson.project_build_root(),
           'PYTHONPATH=' + meson.current_source_dir() / '../tools',
           python.full_path(), '-B', files('test_without_mpi.py')],
    depends: [libhiertopo.get_shared_lib(), hiertopo_command, python_package],
    env: test_env, suite: 'release')
endif

# A plain compiler cannot link a library that was built with a sanitizer.
if get_option('b_sanitize') == 'none'
  test('install', find_program('installed'),
    args: meson.project_build_root(),
    env: {'MPIEXEC': mpiexec_path, 'CC': ' '.join(cc.cmd_array()),
          'PYTHON': has_python ? py.full_path() : '',
          'FC': has_fortran ? ' '.join(fc.cmd_array()) : ''},
    depends: [has_fortran ? fortran_module_files : [],
              libhiertopo.get_shared_lib(), libhiertopo.get_static_lib(), run_libraries,
              hiertopo_command, man_page, python_package],
    suite: 'release',
    timeout: 300,
    is_parallel: false,
  )
endif
