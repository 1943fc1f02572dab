aesbench_library_backend(gcrypt gcrypt.h gcrypt libgcrypt20-dev)
