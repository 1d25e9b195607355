project('hiertopo', 'c',
  version: '1.2.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
fs = import('fs')
add_project_arguments('-D_GNU_SOURCE', language: 'c')
add_project_arguments(
  cc.get_supported_arguments('-Wshadow', '-Wvla', '-Wstrict-prototypes', '-Wformat-security'),
  language: 'c',
)
# The program may have floating-point traps on, and clang would divide before it tests a divisor.
add_project_arguments(cc.get_supported_arguments('-ftrapping-math'), language: 'c')
if get_option('buildtype') == 'debug' or get_option('b_sanitize') != 'none'
  add_project_arguments('-DHT_CHECK_INVARIANTS', language: 'c')
endif

# By package name: dependency('mpi') would take whichever MPI owns mpicc.
mpi_packages = {'mpich': 'mpich', 'openmpi': 'ompi-c'}
has_mpi = get_option('mpi') != 'none'
mpi = declare_dependency()
mpi_requires = []
if get_option('mpi') in mpi_packages
  mpi_requires = [mpi_packages[get_option('mpi')]]
  mpi = dependency(mpi_requires[0], include_type: 'system', required: false)
  if not mpi.found()
    error('pkg-config does not find @0@; choose with -Dmpi= among mpich, openmpi, wrapper and none'
          .format(mpi_requires[0]))
  endif
  # In C++, Open MPI 4's mpi.h refers to its C++ bindings, so programs must link those too.
  if get_option('mpi') == 'openmpi' and dependency('ompi-cxx', required: false).found()
    mpi_requires = ['ompi-cxx']
  endif
elif has_mpi and not cc.has_header('mpi.h')
  error('-Dmpi=wrapper needs an MPI compiler wrapper as CC, such as CC=mpicc')
endif

hwloc = dependency('hwloc', version: '>=2.5', include_type: 'system')
if hwloc.version().version_compare('>=3')
  error('hwloc @0@ has another API for devices and kinds of CPU; use hwloc 2.5 or a later 2.x'
        .format(hwloc.version()))
endif
yaml = dependency('yaml-0.1', required: get_option('yaml'))
threads = dependency('threads')
libm = cc.find_library('m')

is_wheel = get_option('wheel')
subdir('include/hiertopo')
subdir('lib')
subdir('bindings')
if is_wheel
  subdir_done()
endif
subdir('tools')
subdir('packaging')

if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
  subdir('tests')
  if can_test
    subdir('examples')
  endif
endif

summary({'MPI': mpi_abi, 'Scotch': scotch.found(), 'topology.yaml': yaml.found(),
         'Fortran': has_fortran, 'Python': has_python}, bool_yn: true)
