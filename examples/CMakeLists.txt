# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(examples C CUDA)
find_package(sortlab 2.0 REQUIRED)

add_executable(argsort argsort.c)
target_link_libraries(argsort sortlab::sortlab)

add_executable(nearest nearest.cu)
target_link_libraries(nearest sortlab::headers)
