# Only DPDK's headers are needed here. Its libraries are loaded when a device is named.
find_path(dpdk_INCLUDE_DIR rte_cryptodev.h PATH_SUFFIXES dpdk)
find_path(dpdk_CONFIG_DIR rte_config.h PATH_SUFFIXES dpdk)
if(NOT dpdk_INCLUDE_DIR OR NOT dpdk_CONFIG_DIR)
  aesbench_backend_missing(dpdk "install libdpdk-dev and build again, as `scripts/run --with dpdk` does")
  return()
endif()
aesbench_compiles(dpdk_COMPILES context.cpp "${dpdk_INCLUDE_DIR};${dpdk_CONFIG_DIR}")
if(NOT dpdk_COMPILES)
  aesbench_backend_missing(dpdk "the installed DPDK has an API that aesbench does not know; install 22.11 or 24.11 and build again")
  return()
endif()

aesbench_backend(dpdk SOURCES algorithm.cpp backend.cpp choice.cpp context.cpp device.cpp
                 environment.cpp library.cpp queue.cpp sessions.cpp
                 LIBRARIES OpenSSL::Crypto ${CMAKE_DL_LIBS} TEST_SETTINGS dpdk.device=crypto_openssl)
aesbench_build_in_batches(aesbench_dpdk 9)
target_include_directories(aesbench_dpdk SYSTEM PUBLIC
                           $<BUILD_INTERFACE:${dpdk_INCLUDE_DIR}> $<BUILD_INTERFACE:${dpdk_CONFIG_DIR}>)

aesbench_test(dpdk_test SOURCES tests/dpdk_test.cpp LIBRARIES aesbench_dpdk aesbench_harness_internals)
aesbench_pytest(dpdk_commands tests/test_dpdk_commands.py LABELS slow)
if(NOT AESBENCH_TESTS)
  return()
endif()
set(verify aesbench verify --backend dpdk)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_test(NAME conformance_dpdk_aesni_mb COMMAND ${verify} --set dpdk.device=crypto_aesni_mb)
endif()
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
if(cores GREATER 1)
  add_test(NAME conformance_dpdk_scheduler
           COMMAND ${verify} --set dpdk.device=crypto_openssl,dpdk.workers=1
                   --cipher aes-128-gcm,aes-128-cbc,aes-128-cbc-hmac-sha256)
  # Both of its threads poll, so it crawls beside another test.
  set_tests_properties(conformance_dpdk_scheduler PROPERTIES PROCESSORS 2 LABELS slow)
endif()
