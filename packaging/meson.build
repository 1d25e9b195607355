# The compiler wrapper of our MPI, from which CMake's FindMPI learns where that MPI is.
if not has_mpi
  mpicc = dependency('', required: false)
elif get_option('mpi') == 'wrapper'
  mpicc = find_program(cc.cmd_array()[-1], required: false)
else
  mpicc = mpi.get_variable('prefix') / 'bin/mpicc'
  mpicc = find_program(mpicc + '.' + get_option('mpi'), mpicc, required: false)
endif

package_values = {
  'VERSION': meson.project_version(),
  'MAJOR': version_parts[0],
  'MPICC': mpicc.found() ? mpicc.full_path() : '',
  'WITH_MPI': has_mpi.to_int(),
  'MPI_ABI': mpi_abi,
  'PREFIX': get_option('prefix'),
  'BINDIR': get_option('bindir'),
  'LIBDIR': get_option('libdir'),
  'INCLUDEDIR': get_option('includedir'),
  'PYTHONDIR': has_python ? py.get_install_dir().replace(get_option('prefix') + '/', './') : '',
}

foreach name : ['hiertopo-config.cmake', 'hiertopo-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: package_values,
                 format: 'cmake@', install_dir: get_option('libdir') / 'cmake/hiertopo')
endforeach

configure_file(input: 'modulefile.in', output: meson.project_version(),
               configuration: package_values,
               install_dir: get_option('datadir') / 'modulefiles/hiertopo')
