# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.17)
project(argsort C)
find_package(sortlab 1.0 REQUIRED)
add_executable(argsort argsort.c)
target_link_libraries(argsort sortlab::sortlab)
