# The first of these macros that mpi.h defines as positive names its ABI; mpi_abi.h checks for the
# same one.
mpi_abi = has_mpi ? 'other' : 'none'
mpi_abi_macro = 'MPI_VERSION'
abis = [['standard', 'MPI_ABI_VERSION'], ['Open MPI', 'OPEN_MPI'], ['MPICH', 'MPICH']]
foreach abi : has_mpi ? abis : []
  if cc.compiles('#include <mpi.h>\n#if !(@0@ > 0)\n#error\n#endif'.format(abi[1]),
                 dependencies: mpi, name: 'with the @0@ ABI'.format(abi[0]))
    mpi_abi = abi[0]
    mpi_abi_macro = abi[1]
    break
  endif
endforeach

version_parts = meson.project_version().split('.')
header_values = {
  'VERSION': meson.project_version(),
  'MAJOR': version_parts[0],
  'MINOR': version_parts[1],
  'PATCH': version_parts[2],
  'WITH_MPI': has_mpi.to_int(),
  'MPI_ABI': mpi_abi,
  'MPI_ABI_MACRO': mpi_abi_macro,
}
foreach name : ['version.h'] + (has_mpi ? ['mpi_abi.h'] : [])
  configure_file(input: name + '.in', output: name, configuration: header_values,
                 install: not is_wheel, install_dir: get_option('includedir') / 'hiertopo')
endforeach

mpi_headers = ['cart.h', 'coll.h', 'device.h', 'discover.h', 'hier.h', 'migrate.h', 'reorder.h', 'split.h']
if not is_wheel
  install_subdir('.', install_dir: get_option('includedir') / 'hiertopo', strip_directory: true,
                 exclude_files: ['meson.build', 'version.h.in', 'mpi_abi.h.in']
                                + (has_mpi ? [] : mpi_headers))
endif
