# For a Pi 0 or 1. Debian's armhf libraries need ARMv7, so these are armel's. Only a static program
# runs on Raspberry Pi OS, since armel passes floating-point numbers in other registers.
set(triplet arm-linux-gnueabi)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(emulated_cpu arm1176)
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
string(APPEND CMAKE_CXX_FLAGS_INIT " -march=armv6kz -mfpu=vfp -mfloat-abi=softfp")
# armel's libstdc++ is built for ARMv5, where this is 1. Its headers must choose as it did.
string(APPEND CMAKE_CXX_FLAGS_INIT " -U__GCC_ATOMIC_INT_LOCK_FREE -D__GCC_ATOMIC_INT_LOCK_FREE=1")
set(CMAKE_CXX_STANDARD_LIBRARIES_INIT -latomic)
