# All that a backend, or a program that only encrypts, needs.
add_library(aesbench_api STATIC
    api/backend.cpp api/burst.cpp api/cipher.cpp api/cipher_hint.cpp api/cryptor.cpp
    api/openssl_context.cpp api/openssl_gcm_siv.cpp api/rates.cpp api/selection.cpp api/settings.cpp
    api/sizes.cpp api/suspect.cpp api/target.cpp api/text.cpp api/witness.cpp
    system/cpu.cpp system/entropy.cpp system/files.cpp system/interrupt.cpp system/new_file.cpp)
target_include_directories(aesbench_api PRIVATE .
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
aesbench_build_in_batches(aesbench_api 9)
target_compile_features(aesbench_api PUBLIC cxx_std_20)
target_link_libraries(aesbench_api PRIVATE
    fmt::fmt CpuFeatures::cpu_features OpenSSL::Crypto Threads::Threads)

set(timed_sources
    pass/feed.cpp pass/guarded_buffer.cpp pass/pass.cpp reference/portable.cpp
    measure/clock.cpp workload/lengths.cpp queue/arrivals.cpp queue/latencies.cpp queue/polling_loop.cpp)
set(vector_file_sources
    conformance/cipher_words.cpp conformance/record_reader.cpp conformance/reference_answers.cpp
    conformance/response_file.cpp conformance/vector_file.cpp
    conformance/acvp_files.cpp conformance/acvp_set.cpp)
set(mix_sources
    workload/length_list.cpp workload/list_header.cpp workload/mix.cpp workload/spreadsheet_number.cpp
    workload/disk_trace.cpp)
set(capture_sources
    workload/capture/link.cpp workload/capture/packet.cpp workload/capture/pcapng.cpp
    workload/capture/traffic.cpp workload/capture/flows.cpp)
set(other_sources
    reference/openssl.cpp
    cli/analysis_command.cpp cli/command_line.cpp cli/dump_command.cpp cli/enc_command.cpp
    cli/enc_sectors.cpp cli/enc_stream.cpp cli/list_command.cpp cli/sweep_command.cpp cli/verify_command.cpp
    cli/command_files.cpp cli/key_file.cpp cli/mishap.cpp measure/burst_scaling.cpp
    measure/bench.cpp measure/conditions.cpp measure/extrapolation.cpp
    measure/group.cpp measure/miniatures.cpp measure/outcome.cpp measure/profiles.cpp
    measure/screen.cpp measure/setup.cpp measure/simulated.cpp measure/statistics.cpp
    measure/sweep.cpp measure/timed_case.cpp measure/together.cpp
    measure/clocked_case.cpp measure/loaded_case.cpp plan/offer.cpp
    plan/load.cpp plan/plan.cpp plan/series.cpp plan/user_files.cpp
    results/columns.cpp results/csv.cpp results/figures.cpp results/json.cpp results/library_sweep.cpp
    results/long_table.cpp results/result_file.cpp results/resume.cpp
    results/cipher_choice.cpp results/ranking.cpp
    results/row.cpp results/summary.cpp results/table.cpp results/table_text.cpp
    cli/capacity_command.cpp cli/profile_command.cpp cli/recorder.cpp cli/screen_command.cpp
    capacity/run.cpp capacity/screen.cpp capacity/search.cpp capacity/trials.cpp plan/real_hardware.cpp
    profile/advice.cpp profile/findings.cpp profile/run.cpp profile/screen.cpp
    system/machine.cpp system/core_kinds.cpp system/supervisor.cpp
    system/affinity.cpp system/file_lock.cpp system/host.cpp system/input_file.cpp
    system/memory_limit.cpp system/perf_counter.cpp system/pi_firmware.cpp
    system/process.cpp system/rapl.cpp
    conformance/bursts.cpp conformance/conformance.cpp conformance/edge_cases.cpp conformance/known_answers.cpp
    conformance/standard_vectors.cpp ${vector_file_sources}
    workload/capture.cpp workload/excerpt.cpp workload/presets.cpp workload/workload.cpp workload/workload_file.cpp
    ${mix_sources} ${capture_sources})
add_library(aesbench_harness STATIC ${timed_sources} ${other_sources})
# The others handle no message data, and optimising them fully doubles the build's time and memory.
target_compile_options(aesbench_harness PRIVATE -Og)
set_source_files_properties(${timed_sources} PROPERTIES COMPILE_OPTIONS
                            "$<$<NOT:$<BOOL:${AESBENCH_SANITIZE}>>:-O3>")
aesbench_build_in_batches(aesbench_harness 10)
target_include_directories(aesbench_harness PRIVATE .)
target_include_directories(aesbench_harness SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(aesbench_harness PUBLIC aesbench_api PRIVATE
    fmt::fmt OpenSSL::Crypto Threads::Threads ${CSV_LIBRARY}
    $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(aesbench_harness PRIVATE
    AESBENCH_VERSION="${PROJECT_VERSION}"
    AESBENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    AESBENCH_BUILD="$<IF:$<BOOL:${AESBENCH_SANITIZE}>,sanitize,$<LOWER_CASE:$<CONFIG>>>")

if(AESBENCH_STATIC)
  target_sources(aesbench_harness PRIVATE measure/plain_loop.cpp)
  target_compile_definitions(aesbench_harness PRIVATE AESBENCH_BENCHMARK_VERSION="none")
else()
  target_sources(aesbench_harness PRIVATE measure/benchmark_loop.cpp)
  target_compile_definitions(aesbench_harness PRIVATE AESBENCH_BENCHMARK_VERSION="${benchmark_VERSION}")
  target_link_libraries(aesbench_harness PRIVATE benchmark::benchmark)
endif()

find_path(PCAP_INCLUDE_DIR pcap/pcap.h)
find_library(PCAP_LIBRARY pcap)
# Debian's static libpcap needs D-Bus and systemd.
if(PCAP_INCLUDE_DIR AND PCAP_LIBRARY AND NOT AESBENCH_STATIC)
  aesbench_compiles(PCAP_COMPILES workload/capture/pcap.cpp ${PCAP_INCLUDE_DIR})
endif()
if(PCAP_COMPILES)
  target_sources(aesbench_harness PRIVATE workload/capture/pcap.cpp)
  target_include_directories(aesbench_harness SYSTEM PRIVATE ${PCAP_INCLUDE_DIR})
  target_link_libraries(aesbench_harness PRIVATE ${PCAP_LIBRARY})
else()
  message(STATUS "Leaving out captures in the pcap format: install libpcap-dev")
  target_sources(aesbench_harness PRIVATE workload/capture/no_pcap.cpp)
endif()

find_package(ZLIB QUIET)
if(ZLIB_FOUND)
  target_compile_definitions(aesbench_harness PRIVATE AESBENCH_ZLIB)
  target_link_libraries(aesbench_harness PRIVATE ZLIB::ZLIB)
else()
  message(STATUS "Leaving out files compressed with gzip: install zlib1g-dev")
endif()

include(${PROJECT_SOURCE_DIR}/cmake/PythonArchive.cmake)
aesbench_embed(aesbench_harness analysis_archive ${analysis_archive})

add_executable(aesbench cli/main.cpp)
target_link_libraries(aesbench PRIVATE aesbench_harness aesbench_backends OpenSSL::Crypto)
set_target_properties(aesbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(Tests.cmake)
