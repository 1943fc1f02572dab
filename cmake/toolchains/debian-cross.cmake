# Debian's cross compiler for ${triplet}, with the libraries that scripts/sysroot unpacks into
# AESBENCH_SYSROOT. Tests run under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_CXX_COMPILER ${triplet}-g++)
set(CMAKE_LIBRARY_ARCHITECTURE ${triplet})
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES AESBENCH_SYSROOT)
if(NOT AESBENCH_SYSROOT)
  message(FATAL_ERROR "Run scripts/sysroot, and give its folder as -DAESBENCH_SYSROOT=FOLDER")
endif()

set(CMAKE_FIND_ROOT_PATH ${AESBENCH_SYSROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_CXX_FLAGS_INIT
    "-isystem ${AESBENCH_SYSROOT}/usr/include -isystem ${AESBENCH_SYSROOT}/usr/include/${triplet}")
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -cpu ${emulated_cpu} -L /usr/${triplet})
