aesbench_backend(plugin SOURCES backend.cpp contexts.cpp key_states.cpp library.cpp
                                unique_variables.cpp
                 LIBRARIES OpenSSL::Crypto ${CMAKE_DL_LIBS} NO_KERNELS)
aesbench_build_in_batches(aesbench_plugin 5)
aesbench_pytest(plugin tests)
