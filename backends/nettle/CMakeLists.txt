aesbench_library_backend(nettle nettle/aes.h nettle nettle-dev)
