aesbench_backend(cuda SOURCES backend.cpp context.cpp host_kernels.cpp host_runtime.cpp launch_plan.cpp
                 nvml.cpp LIBRARIES ${CMAKE_DL_LIBS}
                 TEST_SETTINGS cuda.device=host cuda.chunk=96K)
foreach(kernel ttable bitsliced constant)
  aesbench_embed(aesbench_cuda cuda_${kernel} kernels/${kernel}.cuh)
endforeach()
# Emulation needs no more, and fully unrolled kernels take minutes to compile for a CPU.
set_source_files_properties(host_kernels.cpp PROPERTIES COMPILE_OPTIONS "-O1;-fno-strict-aliasing")
aesbench_test(cuda_test SOURCES tests/cuda_test.cpp tests/nvml_test.cpp
              LIBRARIES aesbench_cuda aesbench_harness_internals)
if(AESBENCH_TESTS)
  add_library(nvml_stand_in MODULE tests/nvml_stand_in.cpp)
  add_dependencies(cuda_test nvml_stand_in)
  target_compile_definitions(cuda_test PRIVATE NVML_STAND_IN="$<TARGET_FILE:nvml_stand_in>")
endif()

set(AESBENCH_CUDA_ARCHITECTURES "75;80;90" CACHE STRING "Machine code for each, and PTX for the last")
find_program(AESBENCH_NVCC nvcc PATHS /usr/local/cuda/bin DOC "OFF builds without CUDA code")
if(AESBENCH_NVCC AND NOT CMAKE_CROSSCOMPILING)
  execute_process(COMMAND ${AESBENCH_NVCC} --version OUTPUT_VARIABLE banner)
  string(REGEX MATCH "release ([0-9]+)" banner "${banner}")
  set(nvcc_major ${CMAKE_MATCH_1})
  file(REAL_PATH ${AESBENCH_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH toolkit)
  find_library(cudart_LIBRARY cudart_static HINTS ${toolkit}/../lib64 ${toolkit}/../lib)
  find_path(cudart_INCLUDE_DIR cuda_runtime_api.h HINTS ${toolkit}/../include)
endif()
if(NOT nvcc_major GREATER_EQUAL 12 OR NOT cudart_LIBRARY OR NOT cudart_INCLUDE_DIR)
  target_sources(aesbench_cuda PRIVATE no_card.cpp)
  return()
endif()

# One command rather than CMake's CUDA language: Debian 12's CMake cannot give nvcc C++20, and a
# project that includes this one would have to enable the language too.
set(flags -std=c++20 -O3 -I${PROJECT_SOURCE_DIR}/backends)
foreach(sm IN LISTS AESBENCH_CUDA_ARCHITECTURES)
  list(APPEND targets -gencode=arch=compute_${sm},code=sm_${sm})
  set(newest ${sm})
endforeach()
if(AESBENCH_WERROR)
  list(APPEND targets -Werror=all-warnings -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
endif()
file(GLOB inputs kernels/* ../common/*.hpp)
set(object ${CMAKE_CURRENT_BINARY_DIR}/entries.o)
add_custom_command(
  OUTPUT ${object}
  COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${AESBENCH_NVCC} ${flags} ${targets}
          -gencode=arch=compute_${newest},code=compute_${newest} -Xcompiler=-fPIC
          -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels/entries.cu -o entries.o
  DEPENDS ${inputs}
  VERBATIM)
target_sources(aesbench_cuda PRIVATE card_runtime.cpp ${object})
target_include_directories(aesbench_cuda SYSTEM PRIVATE ${cudart_INCLUDE_DIR})
# Static, so that the program starts on a machine without a driver.
target_link_libraries(aesbench_cuda PRIVATE ${cudart_LIBRARY} ${CMAKE_DL_LIBS} rt)

aesbench_pytest(cuda_machine_code tests/test_machine_code.py LABELS lint)
if(TEST cuda_machine_code)
  set_property(TEST cuda_machine_code APPEND PROPERTY ENVIRONMENT NVCC=${AESBENCH_NVCC})
endif()
