aesbench_library_backend(mbedtls mbedtls/aes.h mbedcrypto libmbedtls-dev)
