add_executable(aesbench-slowed EXCLUDE_FROM_ALL slowed.cpp)
target_link_libraries(aesbench-slowed PRIVATE aesbench_harness aesbench_backends)
set_target_properties(aesbench-slowed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(TARGET aesbench_ipsecmb)
  add_executable(aesbench-bare-loop EXCLUDE_FROM_ALL bare_loop.cpp)
  target_link_libraries(aesbench-bare-loop PRIVATE
      aesbench_harness_internals aesbench_backends aesbench_ipsecmb)
  set_target_properties(aesbench-bare-loop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
