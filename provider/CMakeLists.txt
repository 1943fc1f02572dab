add_library(aesbench_provider MODULE
    cipher_state.cpp configuration.cpp gcm_message.cpp gcm_pieces.cpp gcm_state.cpp job_stack.cpp
    keyed_contexts.cpp parameters.cpp provider.cpp tls_records.cpp xts_state.cpp)
aesbench_build_in_batches(aesbench_provider 11)
aesbench_use_precompiled(aesbench_provider library)
target_link_libraries(aesbench_provider PRIVATE aesbench_backends aesbench_common OpenSSL::Crypto)
target_include_directories(aesbench_provider PRIVATE ${PROJECT_SOURCE_DIR}/harness)
target_compile_definitions(aesbench_provider PRIVATE AESBENCH_VERSION="${PROJECT_VERSION}")
# Never unloaded, since drivers may keep threads; and only its entry point is exported.
target_link_options(aesbench_provider PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
set_target_properties(aesbench_provider PROPERTIES PREFIX "" OUTPUT_NAME aesbench
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(AESBENCH_TESTS AND TARGET aesbench_openssl AND TARGET aesbench_native)
  aesbench_test(provider_test SOURCES provider_test.cpp whole_modes_test.cpp)
  add_dependencies(provider_test aesbench_provider)
  target_compile_definitions(provider_test PRIVATE MODULE="$<TARGET_FILE:aesbench_provider>")
  aesbench_pytest(provider_under_openssl test_openssl_commands.py LABELS slow)
  aesbench_pytest(provider_in_programs test_programs.py LABELS slow)
  aesbench_pytest(provider_on_openssls_data test_openssl_data.py LABELS slow)
endif()
