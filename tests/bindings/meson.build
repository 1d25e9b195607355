test_coverage = files('test_coverage.py')

if has_fortran
  test('fortran-coverage', python, args: [test_coverage, 'fortran', fortran_module],
       suite: 'release')
  # A check's calls only read, so it is fine that one may be skipped.
  lenient = fc.get_supported_arguments('-Wno-function-elimination', '-ffree-line-length-none')
  foreach handles, flags : {'f08': ['-DF08'], 'integers': []}
    test('fortran-' + handles, launch,
         args: ['2,2',
                executable('test_fortran_' + handles, 'test_fortran.F90',
                           fortran_args: [flags, lenient], link_language: 'fortran',
                           dependencies: hiertopo_fortran_dep),
                files('../split/one_gpu.xml')],
         env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)
  endforeach
  test('example-fortran', launch,
       args: ['1,2', executable('ring', '../../examples/ring.f90', link_language: 'fortran',
                                dependencies: hiertopo_fortran_dep)],
       env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)
endif

if has_python
  if has_mpi
    test('python-coverage', python, args: [test_coverage, 'python', python_sources], suite: 'release')
  endif

  # Debian's mpi4py is built on Open MPI.
  vendor = run_command(py, '-c', '''import mpi4py
mpi4py.rc.initialize = False
from mpi4py import MPI
name, version = MPI.get_vendor()
print(name, version[0], sep=',')''', check: false)
  vendor = vendor.stdout().strip().split(',')
  open_mpi_major = cc.get_define('OMPI_MAJOR_VERSION', prefix: '#include <mpi.h>', dependencies: mpi)
  mpi4py = 'unknown'
  if not has_mpi
    mpi4py = 'unused'
  elif vendor[0] == mpi_abi and open_mpi_major in ['', vendor[-1]]
    mpi4py = 'same'
  elif vendor[0] in ['Open MPI', 'MPICH'] and mpi_abi not in [vendor[0], 'standard']
    mpi4py = 'other'
  endif
  in_python = ['PYTHONPATH=' + python_path, 'MPI4PY=' + mpi4py,
               'VERSION=' + meson.project_version(), py.full_path(), '-B']

  if run_command(py, '-c', 'import scipy', check: false).returncode() == 0
    test('python', find_program('env'), args: [in_python, files('test_python.py')],
         depends: python_package, env: test_env, suite: 'unit', timeout: 120)
  endif
  if mpi4py == 'same'
    test('python-mpi', launch, args: ['2,2', 'env', in_python, files('test_python_mpi.py')],
         depends: python_package, env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)
  endif
endif
