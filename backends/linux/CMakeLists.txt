# A host's own kernel may have no AF_ALG, so the conformance suite runs in the test machine instead.
aesbench_backend(linux NO_KERNELS SOURCES backend.cpp channels.cpp context.cpp interrupts.cpp
                                          proc_files.cpp routes.cpp socket.cpp)
aesbench_build_in_batches(aesbench_linux 7)
aesbench_test(linux_test SOURCES tests/fork_test.cpp tests/proc_files_test.cpp LIBRARIES aesbench_linux)
aesbench_fuzzer(proc_files_fuzz RUNS 20000 SOURCES tests/proc_files_fuzz.cpp
                SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/tests/fuzz-seed.txt)
if(AESBENCH_FUZZ)
  target_sources(proc_files_fuzz PRIVATE proc_files.cpp)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  aesbench_pytest(linux_machine tests/test_stable_kernel.py LABELS slow)
endif()
