aesbench_use_precompiled(aesbench_api library)
aesbench_use_precompiled(aesbench_harness library)

# For tests that reach inside the harness.
add_library(aesbench_harness_internals INTERFACE)
target_include_directories(aesbench_harness_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(aesbench_harness_internals INTERFACE aesbench_harness)

aesbench_test(harness_test LIBRARIES aesbench_harness_internals aesbench_backends SOURCES
    measure/benchmark_loop_test.cpp
    api/api_test.cpp api/cipher_test.cpp measure/conditions_test.cpp measure/extrapolation_test.cpp
    measure/sweep_test.cpp system/system_test.cpp conformance/bursts_test.cpp conformance/vector_file_test.cpp
    conformance/conformance_test.cpp workload/workload_test.cpp cli/list_command_test.cpp
    measure/together_test.cpp measure/depth_test.cpp api/authenticated_test.cpp profile/profile_test.cpp
    queue/polling_loop_test.cpp capacity/search_test.cpp)
aesbench_pytest(command_line "cli;--ignore=cli/test_extrapolation.py")
aesbench_pytest(extrapolation "cli/test_extrapolation.py;-m;not long" LABELS slow)
aesbench_pytest(system_headers system/test_system_headers.py LABELS lint)
aesbench_fuzzer(sizes_fuzz RUNS 50000 SOURCES api/sizes_fuzz.cpp
                SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/api/samples/rates.txt)
file(GLOB vector_samples conformance/samples/*)
aesbench_fuzzer(vector_file_fuzz RUNS 20000 SOURCES conformance/vector_file_fuzz.cpp
                LIBRARIES OpenSSL::Crypto nlohmann_json::nlohmann_json SEEDS ${vector_samples})
set(samples ${CMAKE_CURRENT_SOURCE_DIR}/workload/samples)
aesbench_fuzzer(mix_fuzz RUNS 50000 SOURCES workload/mix_fuzz.cpp SEEDS ${samples}/mix.txt)
aesbench_fuzzer(length_list_fuzz RUNS 30000 SOURCES workload/length_list_fuzz.cpp
                SEEDS ${samples}/kib.csv ${samples}/len-proto.tsv ${samples}/packet-list.csv)
aesbench_fuzzer(disk_trace_fuzz RUNS 20000 SOURCES workload/disk_trace_fuzz.cpp
                SEEDS ${samples}/disk.iolog ${samples}/blkparse.txt)
aesbench_fuzzer(capture_fuzz RUNS 100000 SOURCES workload/capture/capture_fuzz.cpp
                SEEDS ${samples}/two-snaplens.pcapng ${samples}/links.pcapng)
if(AESBENCH_FUZZ)
  # Only the parsers, since the whole harness takes minutes to build.
  add_library(fuzzed_workloads STATIC ${mix_sources} ${capture_sources} workload/lengths.cpp)
  aesbench_build_in_batches(fuzzed_workloads 5)
  aesbench_use_precompiled(fuzzed_workloads library)
  target_include_directories(fuzzed_workloads PRIVATE .)
  target_link_libraries(fuzzed_workloads PRIVATE aesbench_common ${CSV_LIBRARY})
  target_link_libraries(mix_fuzz PRIVATE fuzzed_workloads)
  target_link_libraries(length_list_fuzz PRIVATE fuzzed_workloads)
  target_link_libraries(disk_trace_fuzz PRIVATE fuzzed_workloads)
  target_link_libraries(capture_fuzz PRIVATE fuzzed_workloads)
  target_sources(vector_file_fuzz PRIVATE
      ${vector_file_sources} reference/openssl.cpp reference/portable.cpp)
endif()
if(AESBENCH_TESTS)
  foreach(fuzzer sizes_fuzz vector_file_fuzz mix_fuzz length_list_fuzz disk_trace_fuzz capture_fuzz)
    target_include_directories(${fuzzer} PRIVATE .)
  endforeach()
endif()

if(AESBENCH_TESTS AND CMAKE_CROSSCOMPILING)
  add_test(NAME sweep_under_qemu COMMAND aesbench --backend all:all --sizes 16,1K --repetitions 2
                                         --min-time 1ms --format csv)
  set_tests_properties(sweep_under_qemu PROPERTIES PASS_REGULAR_EXPRESSION ",ok,,emulated,"
                       FAIL_REGULAR_EXPRESSION ",measured,|,failed,")
  # Unlike qemu's fullest CPU, a board's has no second word of features.
  add_test(NAME only_rows_on_a_boards_cpu
           COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} -cpu $<IF:$<EQUAL:${CMAKE_SIZEOF_VOID_P},8>,cortex-a72,cortex-a7>
                   $<TARGET_FILE:aesbench> --backend native --sizes 16 --min-time 1ms --format csv)
  set_tests_properties(only_rows_on_a_boards_cpu PROPERTIES PASS_REGULAR_EXPRESSION "^format,.*,ok,,emulated,")
endif()
