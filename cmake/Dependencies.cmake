# What every build needs. All that is missing is named at once.
find_package(Threads REQUIRED)
find_package(OpenSSL 3 QUIET COMPONENTS Crypto)
set(cmake_packages CLI11 CpuFeatures nlohmann_json)
if(NOT AESBENCH_STATIC)
  list(APPEND cmake_packages benchmark fmt)
endif()
foreach(name IN LISTS cmake_packages)
  find_package(${name} QUIET)
endforeach()
find_path(CSV_INCLUDE_DIR csv.h)
find_library(CSV_LIBRARY csv)
if(CSV_INCLUDE_DIR AND CSV_LIBRARY)
  set(libcsv_FOUND TRUE)
endif()

set(missing "")
foreach(name ${cmake_packages} libcsv OpenSSL)
  if(NOT ${name}_FOUND)
    list(APPEND missing ${name})
  endif()
endforeach()
if(missing)
  list(JOIN missing ", " missing)
  file(STRINGS ${PROJECT_SOURCE_DIR}/scripts/packages.txt packages)
  list(JOIN packages " " packages)
  message(FATAL_ERROR "aesbench needs these libraries: ${missing}. On Debian:\n"
                      " sudo apt-get install ${packages}\n")
endif()

# aesbench_compiles(RESULT FILE INCLUDE_DIR): whether that file of ours suits the installed version of
# an optional library. Only a success is remembered, so that installing another version helps.
function(aesbench_compiles result file include_dir)
  if(NOT ${result})
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    set(CMAKE_TRY_COMPILE_CONFIGURATION None)  # no optimisation
    set(root ${PROJECT_SOURCE_DIR})
    try_compile(${result} ${CMAKE_CURRENT_BINARY_DIR}/trial ${CMAKE_CURRENT_SOURCE_DIR}/${file}
      CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${include_dir};${root}/backends;${root}/harness;${root}/harness/include"
      LINK_LIBRARIES fmt::fmt OpenSSL::Crypto CXX_STANDARD 20)
  endif()
endfunction()
