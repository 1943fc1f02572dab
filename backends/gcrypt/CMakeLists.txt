aesbench_library_backend(gcrypt gcrypt.h gcrypt libgcrypt20-dev contexts.cpp)
if(TARGET aesbench_gcrypt)
  aesbench_build_in_batches(aesbench_gcrypt 2)
endif()
