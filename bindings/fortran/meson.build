has_fortran = false
wanted = get_option('fortran').require(has_mpi, error_message: 'the Fortran module needs MPI')
wanted = wanted.require(mpi_abi != 'standard',
                        error_message: 'MPI\'s standard ABI has no Fortran modules')
if not add_languages('fortran', required: wanted, native: false)
  subdir_done()
endif
fc = meson.get_compiler('fortran')

# No pkg-config file says where an MPI has its Fortran modules, so ask its compiler wrapper.
is_wrapper = get_option('mpi') == 'wrapper'
mpifort = fc.cmd_array()
if not is_wrapper
  mpifort = mpi.get_variable('prefix') / 'bin/mpifort'
  mpifort = find_program(mpifort + '.' + get_option('mpi'), mpifort, required: get_option('fortran'))
  if not mpifort.found()
    subdir_done()
  endif
endif
mpi_fortran_cflags = []
# Debian's wrapper for Open MPI names only a folder that does not exist.
folders = is_wrapper ? [] : [mpi.get_variable('libdir')]
mpi_fortran_libs = is_wrapper ? [] : ['-L' + folders[0]]
files_of_libs = []
foreach word : run_command(mpifort, '-show', check: not is_wrapper).stdout().split()
  if word.startswith('-I')
    mpi_fortran_cflags += word
  elif word.startswith('-L')
    mpi_fortran_libs += word
    folders += word.substring(2)
  elif word.startswith('-lmpi')
    mpi_fortran_libs += word
    # By path: Meson puts the system's folders before a wrapper's, and those may hold another MPI.
    files_of_libs += fc.find_library(word.substring(2), dirs: folders, required: false)
  endif
endforeach
mpi_fortran = declare_dependency(compile_args: mpi_fortran_cflags, dependencies: files_of_libs)

trial = '''
use mpi_f08
call MPI_Init()
contains
subroutine take(buffer)
type(*), contiguous :: buffer(..)
print *, findloc([1], 1)
end subroutine
end'''
has_fortran = get_option('fortran').require(
  fc.links(trial, dependencies: mpi_fortran, name: 'Fortran 2018 with mpi_f08'),
  error_message: 'it needs a Fortran 2018 compiler, and the MPI\'s module mpi_f08 for that compiler',
).allowed()
if not has_fortran
  subdir_done()
endif

fortran_module = custom_target(
  output: 'hiertopo.f90',
  command: [find_program('python3'), '-B', files('generate.py'), public_headers, '@OUTPUT@'],
  depend_files: ['arguments.py', header_reader],
  kwargs: from_headers,
)

libfortran = shared_library('hiertopo-fortran', 'handles.c', 'support.F90', fortran_module,
  fortran_args: '-DHANDLE_KIND=' + (handle_is_pointer ? 'c_intptr_t' : 'c_int'),
  dependencies: [hiertopo_dep, mpi_fortran],
  link_language: 'fortran',
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)

# Module files depend on the compiler, so they lie with the libraries.
fortran_module_dir = get_option('libdir') / 'hiertopo/fortran'
fortran_module_files = []
foreach name : ['hiertopo.mod', 'hiertopo_support.mod']
  fortran_module_files += custom_target(
    output: name,
    command: ['cp', libfortran.full_path() + '.p' / name, '@OUTPUT@'],
    depends: libfortran,
    install: true,
    install_dir: fortran_module_dir,
  )
endforeach

hiertopo_fortran_dep = declare_dependency(link_with: libfortran, dependencies: mpi_fortran)
meson.override_dependency('hiertopo-fortran', hiertopo_fortran_dep)

import('pkgconfig').generate(libfortran,
  description: 'The Fortran module of libhiertopo',
  extra_cflags: ['-I${libdir}/hiertopo/fortran', mpi_fortran_cflags],
  libraries: mpi_fortran_libs,
)
