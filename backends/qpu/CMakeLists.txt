aesbench_backend(
  qpu
  SOURCES backend.cpp context.cpp loader.cpp
          board/board.cpp board/board_gpu.cpp board/holdings.cpp board/system.cpp
          emulator/alu.cpp emulator/execute.cpp emulator/machine.cpp emulator/parameters.cpp
          emulator/peripherals.cpp emulator/step.cpp emulator/vpm.cpp
          isa/assembler.cpp isa/disassembler.cpp isa/instruction.cpp
          kernels/fixsliced.cpp kernels/graph.cpp kernels/modes.cpp kernels/naive.cpp
          kernels/packed.cpp kernels/scheduler.cpp kernels/simple_allocator.cpp
          kernels/simple_compiler.cpp kernels/timetable.cpp kernels/ttable.cpp
  LIBRARIES OpenSSL::Crypto
  TEST_SETTINGS qpu.device=emulator)
aesbench_build_in_batches(aesbench_qpu 8)
# These share private names with others.
set_source_files_properties(board/board.cpp kernels/naive.cpp kernels/packed.cpp kernels/ttable.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

aesbench_test(
  qpu_test
  SOURCES tests/board_test.cpp tests/emulator_test.cpp tests/kernel_test.cpp
  LIBRARIES aesbench_qpu
  SLOW_FILTER *Slow.*)

aesbench_fuzzer(qpu_fuzz RUNS 20000 SOURCES loader_fuzz.cpp LIBRARIES aesbench_qpu
                SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/tests/example.qasm)
