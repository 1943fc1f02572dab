aesbench_library_backend(nettle nettle/aes.h nettle nettle-dev contexts.cpp)
if(TARGET aesbench_nettle)
  aesbench_build_in_batches(aesbench_nettle 2)
endif()
