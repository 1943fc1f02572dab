cmake_minimum_required(VERSION 3.22)
project(aesbench VERSION 1.1.0 LANGUAGES CXX
        DESCRIPTION "AES throughput on CPUs, GPUs and FPGAs, verified")

option(AESBENCH_TESTS "Build the tests" OFF)
option(AESBENCH_WERROR "Treat warnings as errors" OFF)
option(AESBENCH_SANITIZE "Build with ASan and UBSan" OFF)
option(AESBENCH_FUZZ "Link the fuzz targets with clang's libFuzzer" OFF)
set(AESBENCH_BACKENDS "all" CACHE STRING "Backends to build: all, or a list of names")
set(AESBENCH_WITHOUT "" CACHE STRING "Backends to leave out")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Testing.cmake)
include(cmake/Embed.cmake)
include(cmake/Backend.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(harness)
add_subdirectory(backends)
add_subdirectory(provider)
add_subdirectory(scripts)
add_subdirectory(packaging)
add_subdirectory(benchmarks)
