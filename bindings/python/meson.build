# cffi makes the extension module from the public headers; the package around it is plain Python.
has_python = false
python_package = []
python_option = get_option('python').disable_auto_if(get_option('b_sanitize') != 'none')
py = import('python').find_installation(modules: ['cffi', 'numpy'], pure: false,
                                        required: python_option)
if not py.found() or not py.dependency(required: python_option).found()
  subdir_done()
endif
has_python = true
python_path = meson.current_build_dir()

handle_kind = handle_is_pointer ? 'pointer' : 'integer'
native_source = custom_target(
  output: 'native.c',
  command: [py, '-B', files('write_native.py'), public_headers,
            has_mpi ? handle_kind : 'none', '@OUTPUT@'],
  depend_files: header_reader,
  kwargs: from_headers,
)
subdir('hiertopo')
