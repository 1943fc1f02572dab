# The backends, in the order that `list` shows them. A new one is a folder and a line here.
set(backends
    openssl
    native
    gcrypt
    ipsecmb
    nettle
    mbedtls
    linux
    dpdk
    qpu
    cuda
    vortex
    fpga
    gl
    plugin
)

add_library(aesbench_common INTERFACE)
target_include_directories(aesbench_common INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(aesbench_common INTERFACE aesbench_api fmt::fmt Threads::Threads)
aesbench_test(common_test SOURCES common/common_test.cpp common/joined_bursts_test.cpp)

add_library(aesbench_backends STATIC ${CMAKE_CURRENT_BINARY_DIR}/registry.cpp)
target_link_libraries(aesbench_backends PUBLIC aesbench_api)

foreach(name IN LISTS AESBENCH_BACKENDS AESBENCH_WITHOUT)
  if(NOT name IN_LIST backends AND NOT name MATCHES "^(all|none)$")
    message(FATAL_ERROR "Unknown backend '${name}'; the choices are ${backends}")
  endif()
endforeach()

foreach(name IN LISTS backends)
  if(why_not_static_${name})
    aesbench_backend_missing(${name} "${why_not_static_${name}}; build from source")
  elseif((AESBENCH_BACKENDS STREQUAL "all" OR name IN_LIST AESBENCH_BACKENDS)
         AND NOT name IN_LIST AESBENCH_WITHOUT)
    add_subdirectory(${name})
  else()
    aesbench_backend_missing(${name} "left out on request; build again with it")
  endif()

  get_property(reason GLOBAL PROPERTY aesbench_${name}_missing)
  if(reason)
    string(APPEND entries "  all.push_back(absent_backend(\"${name}\", R\"why(${reason})why\"));\n")
  else()
    string(APPEND declarations "namespace ${name} { std::unique_ptr<Backend> make_backend(); }\n")
    string(APPEND entries "  all.push_back(${name}::make_backend());\n")
    target_link_libraries(aesbench_backends PRIVATE aesbench_${name})
    get_property(settings GLOBAL PROPERTY aesbench_${name}_test_settings)
    list(APPEND test_settings ${settings})
  endif()
endforeach()
configure_file(registry.cpp.in registry.cpp @ONLY)

list(JOIN test_settings " " test_settings)
set_property(SOURCE tests/settings_test.cpp
             PROPERTY COMPILE_DEFINITIONS TEST_SETTINGS="${test_settings}")
aesbench_test(every_backend_test LIBRARIES aesbench_backends aesbench_harness_internals
              SLOW_FILTER *Slow.*
              SOURCES tests/lengths_test.cpp tests/masks_test.cpp tests/settings_test.cpp
                      tests/shapes_test.cpp)
