aesbench_library_backend(mbedtls mbedtls/aes.h mbedcrypto libmbedtls-dev contexts.cpp)
if(TARGET aesbench_mbedtls)
  aesbench_build_in_batches(aesbench_mbedtls 2)
endif()
