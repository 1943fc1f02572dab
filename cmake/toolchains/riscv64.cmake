set(triplet riscv64-linux-gnu)
set(CMAKE_SYSTEM_PROCESSOR riscv64)
set(emulated_cpu rv64)
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
set(CMAKE_EXE_LINKER_FLAGS_INIT ${CMAKE_CURRENT_LIST_DIR}/newer-libraries.ld)
# GCC 12 leaves atomics of under four bytes to this library.
set(CMAKE_CXX_STANDARD_LIBRARIES_INIT -latomic)
