if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The provider module links the same libraries as the program.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

add_compile_definitions(_FILE_OFFSET_BITS=64)
# Without fused multiply-add, a model's seconds are the same on every host.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-psabi;-ffp-contract=off>")
if(AESBENCH_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
endif()
if(AESBENCH_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-O1;-g1>")
  add_link_options(${sanitizers})
  add_compile_definitions(AESBENCH_SANITIZE)
endif()
if(AESBENCH_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Compiles a target's files a few at a time. Most of a small file's time goes to the headers of the
# standard library and fmt, so this makes the build, and clang-tidy, several times faster. The
# files' private names must then differ.
function(aesbench_build_in_batches target files_in_a_batch)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${files_in_a_batch})
endfunction()
