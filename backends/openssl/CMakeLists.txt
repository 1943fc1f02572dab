aesbench_backend(openssl SOURCES backend.cpp libcrypto.cpp LIBRARIES OpenSSL::Crypto ${CMAKE_DL_LIBS})
