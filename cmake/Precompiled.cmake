# The sanitized, fuzzing and ARM builds parse the common headers once, which saves a second on each
# file. The release build does not, so it still finds a missing #include.

# aesbench_use_precompiled(TARGET library|test): compiles TARGET with that kind's headers.
function(aesbench_use_precompiled target kind)
  if(NOT TARGET precompiled_${kind})
    return()
  endif()
  target_precompile_headers(${target} REUSE_FROM precompiled_${kind})
  # A few files have flags of their own. GCC then reads the headers anew, and Clang has no need to.
  target_compile_options(${target} PRIVATE
      "$<IF:$<CXX_COMPILER_ID:GNU>,-Wno-error=invalid-pch,SHELL:-Xclang -fno-validate-pch>")
endfunction()

if(NOT AESBENCH_TESTS OR NOT (AESBENCH_SANITIZE OR CMAKE_CROSSCOMPILING))
  return()
endif()

set(common_headers <algorithm> <array> <chrono> <cmath> <filesystem> <fstream> <functional> <map>
    <memory> <mutex> <optional> <random> <set> <span> <sstream> <string> <thread> <vector>
    <fmt/format.h> <fmt/ranges.h>)
set(empty ${PROJECT_BINARY_DIR}/precompiled.cpp)
file(CONFIGURE OUTPUT ${empty} CONTENT "int main() {}\n")

add_library(precompiled_library STATIC ${empty})
target_link_libraries(precompiled_library PRIVATE fmt::fmt)
target_precompile_headers(precompiled_library PRIVATE ${common_headers})

# GCC takes the headers only under the flags that they were compiled with, so these are a test's.
add_executable(precompiled_test ${empty})
target_link_libraries(precompiled_test PRIVATE fmt::fmt GTest::gtest)
target_compile_options(precompiled_test PRIVATE -O0)
target_precompile_headers(precompiled_test PRIVATE ${common_headers} <gtest/gtest.h>)
