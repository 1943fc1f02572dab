# AESBENCH_STATIC: a program that needs no other file. It comes before any library is searched for.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
add_compile_definitions(AESBENCH_STATIC)
add_link_options(-static LINKER:--gc-sections)

# Why a backend is left out, for `list`. aesbench_library_backend() leaves out its own.
foreach(name dpdk cuda gl plugin)
  set(why_not_static_${name} "a static program cannot load libraries")
endforeach()
foreach(name vortex fpga)
  set(why_not_static_${name} "this static program has no such model")
endforeach()
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(arm|aarch64)")
  set(why_not_static_qpu "only the static programs for ARM have it")
endif()

# Debian has no static fmt. Its headers hold all its code, but to use them alone would compile that
# code again for each of our files, which takes half as long again.
find_path(FMT_INCLUDE_DIR fmt/format-inl.h REQUIRED)
add_library(static_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/static_fmt.cpp)
target_include_directories(static_fmt SYSTEM PUBLIC ${FMT_INCLUDE_DIR})
add_library(fmt::fmt ALIAS static_fmt)

# Debian 13's libcrypto compresses with these. An archive that nothing calls adds nothing.
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
foreach(name z zstd)
  find_library(STATIC_${name}_LIBRARY ${name} REQUIRED)
  target_link_libraries(OpenSSL::Crypto INTERFACE ${STATIC_${name}_LIBRARY})
endforeach()
