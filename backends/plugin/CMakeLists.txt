aesbench_backend(plugin SOURCES backend.cpp contexts.cpp key_states.cpp library.cpp
                                unique_variables.cpp
                 LIBRARIES OpenSSL::Crypto ${CMAKE_DL_LIBS} NO_KERNELS)
aesbench_build_in_batches(aesbench_plugin 5)
aesbench_pytest(plugin tests)

aesbench_fuzzer(plugin_symbols_fuzz RUNS 20000 SOURCES unique_variables_fuzz.cpp
                LIBRARIES aesbench_plugin SEEDS $<TARGET_FILE:plugin_fuzz_seed>)
if(AESBENCH_FUZZ)
  add_library(plugin_fuzz_seed MODULE tests/fuzz_seed.cpp)
  set_target_properties(plugin_fuzz_seed PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS ""
                        CXX_VISIBILITY_PRESET default)
  add_dependencies(plugin_symbols_fuzz plugin_fuzz_seed)
endif()
