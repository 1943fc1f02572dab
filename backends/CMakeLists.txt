# The backends, in the order that `list` shows them. A new one is a folder and a line here.
set(backends
    openssl
    native
    gcrypt
    ipsecmb
    nettle
    mbedtls
    qpu
    cuda
    vortex
    fpga
    gl
)

add_library(aesbench_common INTERFACE)
target_include_directories(aesbench_common INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(aesbench_common INTERFACE aesbench_api fmt::fmt Threads::Threads)
aesbench_test(common_test SOURCES common/common_test.cpp)

foreach(name IN LISTS backends)
  if((AESBENCH_BACKENDS STREQUAL "all" OR name IN_LIST AESBENCH_BACKENDS)
     AND NOT name IN_LIST AESBENCH_WITHOUT AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/CMakeLists.txt)
    add_subdirectory(${name})
  endif()
endforeach()
