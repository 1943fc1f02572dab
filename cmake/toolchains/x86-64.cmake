set(triplet x86_64-linux-gnu)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(emulated_cpu max)
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
