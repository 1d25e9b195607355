project('cmocka', 'c', version: '1.1.5', license: 'Apache-2.0',
        default_options: ['c_std=gnu99', 'warning_level=0', 'werror=false'])

# libhiertopo runs on Linux, which has all of these.
features = []
foreach name : ['INTTYPES_H', 'MALLOC_H', 'SIGNAL_H', 'STRINGS_H', 'STRSIGNAL', 'SIGLONGJMP',
                'GCC_THREAD_LOCAL_STORAGE', 'STRUCT_TIMESPEC', 'CLOCK_REALTIME']
  features += '-DHAVE_' + name
endforeach

headers = include_directories('include', is_system: true)
cmocka_dep = declare_dependency(
  link_with: static_library('cmocka', 'src/cmocka.c', c_args: features, include_directories: headers),
  include_directories: headers,
)
