cmake_minimum_required(VERSION 3.13)
project(app C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(HIERTOPO REQUIRED IMPORTED_TARGET hiertopo>=1.0)
add_executable(app app.c)
target_link_libraries(app PkgConfig::HIERTOPO)
