grids_dep = declare_dependency(
  link_with: static_library('grids', 'grids.c', dependencies: test_dep),
  include_directories: include_directories('.'),
  dependencies: test_dep,
)

test('grid', executable('test_grid', 'test_grid.c', dependencies: [grids_dep, traps_dep]),
     env: test_env, suite: 'unit')

if test_data != ''
  test('stencils',
       executable('test_stencils', 'test_stencils.c', dependencies: [grids_dep, traps_dep]),
       env: test_env, suite: 'data')
endif

test('cart', launch,
     args: ['4,4', executable('test_cart', 'test_cart.c', dependencies: [mpi_test_dep, inner_traps_dep])],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)

cart_example = executable('cart', meson.project_source_root() / 'examples/cart.c',
                          dependencies: [hiertopo_dep, yield_dep])
test('example-cart', launch, args: ['4', cart_example],
     env: test_env, suite: 'mpi', timeout: 300, is_parallel: false)
