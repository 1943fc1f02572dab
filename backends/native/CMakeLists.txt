# A low threshold, so that the conformance suite reaches the streaming stores.
aesbench_backend(native SOURCES backend.cpp context.cpp key_store.cpp portable.cpp
                 TEST_SETTINGS native.streaming=4096)
# Vectorising a table look-up makes it slower.
set_source_files_properties(portable.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)

function(native_kernel name source lanes)
  add_library(native_${name} OBJECT ${source})
  target_link_libraries(native_${name} PRIVATE aesbench_common)
  target_compile_options(native_${name} PRIVATE ${ARGN})
  target_compile_definitions(native_${name} PRIVATE KERNEL_LANES=${lanes}
                                                    KERNEL_ROUTINES=${name}_routines)
  target_sources(aesbench_native PRIVATE $<TARGET_OBJECTS:native_${name}>)
  set(objects ${objects} $<TARGET_OBJECTS:native_${name}> PARENT_SCOPE)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(aesni -maes -mpclmul -msse4.1)
  set(vaes ${aesni} -mavx2 -mvaes -mvpclmulqdq)
  native_kernel(vaes512 x86.cpp 4 ${vaes} -mavx512f -mavx512bw -mavx512vl -mbmi2)
  native_kernel(vaes256 x86.cpp 2 ${vaes})
  native_kernel(aesni_avx x86.cpp 1 ${aesni} -mavx)
  native_kernel(aesni x86.cpp 1 ${aesni})
  native_kernel(bitsliced_avx2 bitsliced.cpp 2 -mavx2)
  if(AESBENCH_SANITIZE)
    # Inlined and instrumented, each of the four takes minutes to compile.
    set_source_files_properties(x86.cpp PROPERTIES COMPILE_OPTIONS "-O0;-DALWAYS_INLINE=")
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm)" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  native_kernel(armv8 armv8.cpp 1 -march=armv8-a+crypto)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm)")
  native_kernel(armv8 armv8.cpp 1 -march=armv8-a -mfpu=crypto-neon-fp-armv8)
  native_kernel(bitsliced_neon bitsliced.cpp 1 -march=armv7-a -mfpu=neon)
endif()
# For any CPU of the architecture, so that the default is constant time everywhere.
native_kernel(bitsliced bitsliced.cpp 1)

if(AESBENCH_TESTS AND TARGET native_aesni_avx)
  add_test(NAME conformance_native_sse
           COMMAND aesbench verify --backend native:aesni,native:bitsliced --set native.avx=off)
  set_tests_properties(conformance_native_sse PROPERTIES SKIP_RETURN_CODE 3)
endif()
if(AESBENCH_TESTS AND TARGET native_bitsliced_neon AND CMAKE_CROSSCOMPILING_EMULATOR)
  # A Pi 1 or Zero has no NEON.
  add_test(NAME conformance_native_without_neon
           COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} -cpu cortex-a15,neon=off $<TARGET_FILE:aesbench>
                   verify --backend native:auto --cipher aes-128-gcm,aes-256-cbc)
  set_tests_properties(conformance_native_without_neon PROPERTIES FAIL_REGULAR_EXPRESSION ttable)
endif()
aesbench_test(native_test SOURCES native_test.cpp LIBRARIES aesbench_native aesbench_harness_internals)
if(AESBENCH_TESTS AND NOT AESBENCH_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  # A compiler from outside the system, such as conda's, does not find the header.
  include(CheckIncludeFileCXX)
  check_include_file_cxx(valgrind/memcheck.h AESBENCH_HAS_MEMCHECK)
endif()
if(AESBENCH_TESTS AND AESBENCH_HAS_MEMCHECK)
  find_program(AESBENCH_VALGRIND valgrind REQUIRED)
  add_executable(native_constant_time constant_time_test.cpp)
  target_link_libraries(native_constant_time PRIVATE aesbench_native aesbench_common GTest::gtest_main)
  target_compile_options(native_constant_time PRIVATE -O0)
  add_test(NAME native_constant_time
           COMMAND ${AESBENCH_VALGRIND} --quiet --error-limit=no $<TARGET_FILE:native_constant_time>)
endif()
if(AESBENCH_TESTS AND NOT AESBENCH_SANITIZE)
  # See kernel.hpp: a weak function here could replace its portable twin.
  add_test(NAME native_exports_no_inline_code COMMAND ${CMAKE_NM} -C ${objects})
  set_tests_properties(native_exports_no_inline_code PROPERTIES FAIL_REGULAR_EXPRESSION " W ")
endif()
