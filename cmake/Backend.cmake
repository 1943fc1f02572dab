# aesbench_backend(NAME SOURCES files... [LIBRARIES targets...] [TEST_SETTINGS NAME.KEY=VALUE...]
#                  [CAVP_SETTINGS NAME.KEY=VALUE...] [NO_KERNELS])
# Makes the static library aesbench_NAME, which defines aesbench::NAME::make_backend(), and enrols
# its kernels in the conformance suite, under TEST_SETTINGS. NIST's files also get CAVP_SETTINGS.
# A backend with NO_KERNELS of its own stays out of the suite.
function(aesbench_backend name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_KERNELS" "" "SOURCES;LIBRARIES;TEST_SETTINGS;CAVP_SETTINGS")
  add_library(aesbench_${name} STATIC ${arg_SOURCES})
  target_link_libraries(aesbench_${name} PUBLIC aesbench_common ${arg_LIBRARIES})
  aesbench_use_precompiled(aesbench_${name} library)
  set_property(GLOBAL PROPERTY aesbench_${name}_test_settings "${arg_TEST_SETTINGS}")
  set_property(GLOBAL PROPERTY aesbench_${name}_cavp_settings "${arg_CAVP_SETTINGS}")
  if(NOT arg_NO_KERNELS)
    aesbench_enrol(${name})
  endif()
endfunction()

# Leaves a backend out of the build. `list` shows the reason, which says what to install.
function(aesbench_backend_missing name reason)
  message(STATUS "Leaving out ${name}: ${reason}")
  set_property(GLOBAL PROPERTY aesbench_${name}_missing "${reason}")
endfunction()

# A backend over a C library from a Debian package: backend.cpp, and any further files named.
function(aesbench_library_backend name header library package)
  if(AESBENCH_STATIC)
    aesbench_backend_missing(${name} "a static program cannot load libraries; build from source")
    return()
  endif()
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${library})
  if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
    aesbench_backend_missing(${name} "install ${package}, with ${header}, and build again")
    return()
  endif()
  # The first further source is the one that uses most of the library.
  set(sources ${ARGN} backend.cpp)
  list(GET sources 0 trial)
  aesbench_compiles(${name}_COMPILES ${trial} ${${name}_INCLUDE_DIR})
  if(NOT ${name}_COMPILES)
    aesbench_backend_missing(${name} "the installed ${header} has an API that aesbench does not know; install Debian 12's ${package} and build again")
    return()
  endif()
  aesbench_backend(${name} SOURCES backend.cpp ${ARGN}
                   LIBRARIES ${${name}_LIBRARY} OpenSSL::Crypto ${CMAKE_DL_LIBS})
  target_include_directories(aesbench_${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${${name}_INCLUDE_DIR}>)
endfunction()
