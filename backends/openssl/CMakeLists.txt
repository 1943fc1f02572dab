aesbench_backend(openssl SOURCES backend.cpp contexts.cpp jobs.cpp libcrypto.cpp loaded_provider.cpp
                                 provider_backend.cpp
                 LIBRARIES OpenSSL::Crypto ${CMAKE_DL_LIBS})
aesbench_build_in_batches(aesbench_openssl 6)
if(AESBENCH_STATIC OR AESBENCH_MANYLINUX)
  target_compile_definitions(aesbench_openssl PRIVATE AESBENCH_OWN_OPENSSL)
endif()
if(NOT AESBENCH_STATIC)
  aesbench_test(openssl_test SOURCES openssl_test.cpp LIBRARIES aesbench_openssl)
endif()
# ASan cannot follow OpenSSL's jobs from one stack to another.
aesbench_pytest(openssl_providers tests LABELS slow)
