# Both bindings are generated from the public headers, which headers.py reads.
public_headers = meson.project_source_root() / 'include/hiertopo'
header_reader = files('headers.py')
from_headers = {
  'env': {'PYTHONPATH': meson.current_source_dir()},
  'depends': libhiertopo.get_shared_lib(), # stands in for the headers
}
handle_is_pointer = has_mpi and cc.sizeof('MPI_Comm', prefix: '#include <mpi.h>', dependencies: mpi) > 4

subdir('python')
if not is_wheel
  subdir('fortran')
endif
