run_libdir = get_option('libdir') / 'hiertopo'
run_symbols = meson.current_source_dir() / 'run.sym'

run_libraries = [
  # Never sanitized: it is loaded into shells too.
  shared_module('hiertopo-run', 'loader.c', calls_table,
    dependencies: [threads, dl],
    override_options: ['b_sanitize=none'],
    install: true,
    install_dir: run_libdir,
  ),
  # With a hidden copy of libhiertopo, so that it does not matter which one the program has.
  shared_module('hiertopo-wrappers',
    'init.c', 'record.c', 'reduce.c', 'renumber.c', 'stopwatch.c', 'world.c', 'wrappers.c',
    'arguments.c', 'gpu_runtime.c', 'hierarchies.c', 'offer.c',
    counting_sources, calls_table,
    dependencies: [internal_dep, dl, threads],
    gnu_symbol_visibility: 'hidden',
    link_args: '-Wl,--version-script=' + run_symbols,
    link_depends: run_symbols,
    install: true,
    install_dir: run_libdir,
  ),
]

# The command finds the loader from its own folder, so that an installed tree can be moved.
relative_path = [find_program('python3'), '-c',
                 'import os, sys; print(os.path.relpath(*sys.argv[1:]))']
run_folder = run_command(relative_path, get_option('prefix') / run_libdir,
                         get_option('prefix') / get_option('bindir'), check: true).stdout().strip()
