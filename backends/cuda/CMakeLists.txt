aesbench_backend(cuda SOURCES backend.cpp burst_context.cpp context.cpp host_kernels.cpp
                 host_runtime.cpp kernel_timer.cpp launch_plan.cpp nvml.cpp
                 LIBRARIES ${CMAKE_DL_LIBS} TEST_SETTINGS cuda.device=host cuda.chunk=96K)
foreach(kernel ttable bitsliced constant team xts ghash gcm)
  aesbench_embed(aesbench_cuda cuda_${kernel} kernels/${kernel}.cuh)
endforeach()
aesbench_build_in_batches(aesbench_cuda 8)
# Emulation needs no more, and fully unrolled kernels take minutes to compile for a CPU.
set_source_files_properties(host_kernels.cpp PROPERTIES COMPILE_OPTIONS "-O1;-fno-strict-aliasing")

aesbench_test(cuda_test SOURCES tests/cuda_test.cpp tests/nvml_test.cpp
              LIBRARIES aesbench_cuda aesbench_harness_internals SLOW_FILTER *Slow.*)
if(AESBENCH_TESTS)
  add_library(nvml_stand_in MODULE tests/nvml_stand_in.cpp)
  add_dependencies(cuda_test nvml_stand_in)
  target_compile_definitions(cuda_test PRIVATE NVML_STAND_IN="$<TARGET_FILE:nvml_stand_in>")
  # What a Turing card runs.
  add_test(NAME conformance_cuda_turing
           COMMAND aesbench verify --backend cuda --set cuda.device=host --set cuda.tables=2
                   --set cuda.ghash=integer)
endif()

include(Toolkit.cmake)
if(why_no_card)
  message(STATUS "Leaving out CUDA cards: ${why_no_card}")
  file(GENERATE OUTPUT why_no_card.txt CONTENT "${why_no_card}")
  aesbench_embed(aesbench_cuda cuda_why_no_card ${CMAKE_CURRENT_BINARY_DIR}/why_no_card.txt)
  target_sources(aesbench_cuda PRIVATE no_card.cpp)
  return()
endif()

# One command rather than CMake's CUDA language: Debian 12's CMake cannot give nvcc C++20, and a
# project that includes this one would have to enable the language too.
if(AESBENCH_WERROR)
  list(APPEND nvcc_flags -Werror=all-warnings -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
endif()
set(object ${CMAKE_CURRENT_BINARY_DIR}/entries.o)
add_custom_command(
  OUTPUT ${object}
  COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${AESBENCH_NVCC} ${nvcc_flags} -I${PROJECT_SOURCE_DIR}/backends
          -MD -MF entries.d -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels/entries.cu -o ${object}
  DEPENDS kernels/entries.cu
  DEPFILE entries.d
  VERBATIM)
target_sources(aesbench_cuda PRIVATE card_errors.cpp card_runtime.cpp ${object})
target_include_directories(aesbench_cuda SYSTEM PRIVATE ${cudart_INCLUDE_DIR})
# Static, so that the program starts on a machine without a driver.
target_link_libraries(aesbench_cuda PRIVATE ${cudart_LIBRARY} ${CMAKE_DL_LIBS} rt)

if(NOT AESBENCH_TESTS)
  return()
endif()
# Its definitions come first, so the linker takes neither NVIDIA's runtime nor nvcc's object.
add_library(stand_in_runtime OBJECT tests/stand_in_runtime.cpp)
target_include_directories(stand_in_runtime SYSTEM PUBLIC ${cudart_INCLUDE_DIR})
target_link_libraries(stand_in_runtime PUBLIC aesbench_common)
target_compile_options(stand_in_runtime PRIVATE -O1)
aesbench_test(cuda_card_test SOURCES tests/card_test.cpp
              LIBRARIES stand_in_runtime aesbench_cuda aesbench_harness_internals)
add_executable(aesbench_on_stand_in $<TARGET_OBJECTS:aesbench>)
target_link_libraries(aesbench_on_stand_in PRIVATE stand_in_runtime aesbench_harness aesbench_backends)
add_test(NAME conformance_cuda_stand_in
         COMMAND aesbench_on_stand_in verify --backend cuda:all --set cuda.chunk=40K)

aesbench_pytest(cuda_machine_code tests/test_machine_code.py)
aesbench_pytest(cuda_first_run "tests/test_gpu_check.py;tests/test_archive.py;tests/test_toolkit.py" LABELS slow)
foreach(test cuda_machine_code cuda_first_run)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT NVCC=${AESBENCH_NVCC} CUDA_OBJECT=${object}
               PROGRAM_ON_STAND_IN=$<TARGET_FILE:aesbench_on_stand_in>)
endforeach()
