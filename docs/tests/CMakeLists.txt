# The manual describes a build with every backend.
if(NOT AESBENCH_BACKENDS STREQUAL "all" OR AESBENCH_WITHOUT MATCHES "[a-z]"
   OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()
aesbench_pytest(manual_references test_references.py LABELS lint)
aesbench_pytest(manual_commands test_commands.py LABELS slow)
# `scripts/test figures` adds those that are marked `long`.
foreach(part front qpu vortex fpga)
  aesbench_pytest(manual_figures_${part} "test_${part}_figures.py;-m;not long" LABELS slow)
endforeach()
