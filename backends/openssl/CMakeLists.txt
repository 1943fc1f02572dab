aesbench_backend(openssl SOURCES backend.cpp contexts.cpp libcrypto.cpp
                 LIBRARIES OpenSSL::Crypto ${CMAKE_DL_LIBS})
aesbench_build_in_batches(aesbench_openssl 3)
aesbench_test(openssl_test SOURCES openssl_test.cpp LIBRARIES aesbench_openssl)
