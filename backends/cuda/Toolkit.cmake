# Finds nvcc, and tries it. Sets why_no_card, or else nvcc_flags, cudart_LIBRARY and cudart_INCLUDE_DIR.
set(AESBENCH_CUDA_ARCHITECTURES "75;80;90" CACHE STRING "Machine code and PTX for each")
set(AESBENCH_CUDA_HOST_COMPILER "" CACHE STRING "The C++ compiler for nvcc, if not its default")
find_program(AESBENCH_NVCC nvcc PATHS /usr/local/cuda/bin DOC "OFF builds without CUDA code")

set(why_no_card "install the CUDA toolkit, version 12 or later, put nvcc on the PATH and build again")
if(NOT AESBENCH_NVCC OR CMAKE_CROSSCOMPILING)
  return()
endif()
execute_process(COMMAND ${AESBENCH_NVCC} --version OUTPUT_VARIABLE banner)
string(REGEX MATCH "release ([0-9]+)" banner "${banner}")
if(NOT CMAKE_MATCH_1 GREATER_EQUAL 12)
  return()
endif()

# Not cached, so that the runtime follows a change of AESBENCH_NVCC.
unset(cudart_LIBRARY CACHE)
unset(cudart_INCLUDE_DIR CACHE)
file(REAL_PATH ${AESBENCH_NVCC} nvcc)
cmake_path(GET nvcc PARENT_PATH toolkit)
find_library(cudart_LIBRARY cudart_static HINTS ${toolkit}/../lib64 ${toolkit}/../lib NO_CACHE)
find_path(cudart_INCLUDE_DIR cuda_runtime_api.h HINTS ${toolkit}/../include NO_CACHE)
if(NOT cudart_LIBRARY OR NOT cudart_INCLUDE_DIR)
  set(why_no_card "nvcc has no CUDA runtime beside it, so install the whole toolkit and build again")
  return()
endif()

set(nvcc_flags -std=c++20 -O3 -Xcompiler=-fPIC)
if(AESBENCH_CUDA_HOST_COMPILER)
  list(APPEND nvcc_flags -ccbin=${AESBENCH_CUDA_HOST_COMPILER})
endif()
# With PTX for each, since embedded cards such as Orin (sm_87) run no other card's machine code.
foreach(sm IN LISTS AESBENCH_CUDA_ARCHITECTURES)
  list(APPEND nvcc_flags -gencode=arch=compute_${sm},code=sm_${sm}
                         -gencode=arch=compute_${sm},code=compute_${sm})
endforeach()

# A toolkit refuses a host compiler, or chokes on a C library, that is newer than itself.
set(trial ${CMAKE_CURRENT_BINARY_DIR}/trial)
file(WRITE ${trial}.cu "#include <algorithm>\n#include <array>\n#include <vector>\n__global__ void trial() {}\n")
execute_process(COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${AESBENCH_NVCC} ${nvcc_flags} -c ${trial}.cu -o ${trial}.o
                RESULT_VARIABLE failed OUTPUT_VARIABLE complaint ERROR_VARIABLE complaint)
if(failed)
  string(REGEX MATCH "(error|fatal)[^\n]*" first_error "${complaint}")
  if(NOT first_error)
    string(REGEX MATCH "[^\n]*" first_error "${complaint}")
  endif()
  string(CONCAT why_no_card "nvcc said '${first_error}'; name a compiler that it takes in "
         "AESBENCH_CUDA_HOST_COMPILER, or check AESBENCH_CUDA_ARCHITECTURES, and build again")
else()
  unset(why_no_card)
endif()
