set(triplet arm-linux-gnueabihf)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(emulated_cpu max)
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
