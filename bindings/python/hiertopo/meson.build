python_sources = files(
  '__init__.py',
  '_library.py',
  '_native.pyi',
  'graph.py',
  'machine.py',
  'mapping.py',
  'py.typed',
  'reporting.py',
  'tree.py',
)
if has_mpi
  python_sources += files('_buffers.py', '_mpi.py', 'hierarchy.py', 'reorder.py', 'split.py')
endif
py.install_sources(python_sources, subdir: 'hiertopo')

# A wheel holds its own copy of the library.
to_libdir = run_command(py, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
                        get_option('prefix') / get_option('libdir'),
                        py.get_install_dir() / 'hiertopo', check: true).stdout().strip()
python_package += py.extension_module('_native', native_source,
  c_args: ['-DBUILT_FOR="@0@"'.format(mpi_abi), '-w'],
  dependencies: [is_wheel ? internal_dep : hiertopo_dep, py.dependency()],
  link_args: is_wheel ? ['-Wl,--exclude-libs,ALL'] : [],
  install: true,
  install_rpath: is_wheel ? '' : '$ORIGIN' / to_libdir,
  subdir: 'hiertopo',
)

# So that it can be imported from the build folder.
foreach source : python_sources
  python_package += fs.copyfile(source)
endforeach
alias_target('python', python_package)
