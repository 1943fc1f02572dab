aesbench_backend(openssl SOURCES backend.cpp contexts.cpp jobs.cpp libcrypto.cpp loaded_provider.cpp
                                 provider_backend.cpp
                 LIBRARIES OpenSSL::Crypto ${CMAKE_DL_LIBS})
aesbench_build_in_batches(aesbench_openssl 6)
aesbench_test(openssl_test SOURCES openssl_test.cpp LIBRARIES aesbench_openssl)
# ASan cannot follow OpenSSL's jobs from one stack to another.
aesbench_pytest(openssl_providers tests LABELS slow)
