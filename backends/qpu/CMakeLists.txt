# Each folder compiles as one batch. These files share private names with others, and stay apart.
set(apart board/board.cpp kernels/naive.cpp kernels/packed.cpp kernels/ttable.cpp)
set(host backend.cpp context.cpp loader.cpp pipeline.cpp self_test.cpp)
set(board board/board_gpu.cpp board/holdings.cpp board/system.cpp board/v3d.cpp board/wide_copy.cpp)
set(bursts bursts/bursts.cpp bursts/cbc_streams.cpp bursts/gcm.cpp bursts/hashing.cpp
           bursts/key_table.cpp bursts/launcher.cpp bursts/parallel_modes.cpp bursts/programs.cpp
           bursts/units.cpp bursts/xts.cpp)
set(compiler compiler/listing.cpp compiler/graph/encoding.cpp compiler/graph/graph.cpp
             compiler/graph/placement.cpp compiler/graph/routing.cpp compiler/graph/scheduler.cpp
             compiler/graph/timetable.cpp compiler/simple/allocator.cpp compiler/simple/compiler.cpp
             compiler/simple/emitter.cpp compiler/simple/liveness.cpp)
set(emulator emulator/alu.cpp emulator/execute.cpp emulator/machine.cpp emulator/parameters.cpp
             emulator/peripherals.cpp emulator/step.cpp emulator/vpm.cpp)
set(isa isa/assembler.cpp isa/disassembler.cpp isa/instruction.cpp)
set(kernels kernels/fixsliced.cpp kernels/hash_program.cpp kernels/modes.cpp
            kernels/tweak_program.cpp kernels/unit_program.cpp)

aesbench_backend(
  qpu
  SOURCES ${apart} ${host} ${board} ${bursts} ${compiler} ${emulator} ${isa} ${kernels}
  LIBRARIES OpenSSL::Crypto
  TEST_SETTINGS qpu.device=emulator)
set_target_properties(aesbench_qpu PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(batch host board bursts compiler emulator isa kernels)
  set_source_files_properties(${${batch}} PROPERTIES UNITY_GROUP ${batch})
endforeach()

aesbench_test(
  qpu_test
  SOURCES tests/board_test.cpp tests/burst_test.cpp tests/emulator_test.cpp tests/kernel_test.cpp
  LIBRARIES aesbench_qpu aesbench_harness_internals
  SLOW_FILTER *Slow.*)
aesbench_test(qpu_wipe_test SOURCES tests/wipe_test.cpp LIBRARIES aesbench_qpu aesbench_harness)
if(AESBENCH_TESTS)
  add_executable(qpu_fake_pi tests/fake_pi.cpp)
  target_link_libraries(qpu_fake_pi PRIVATE aesbench_qpu aesbench_harness GTest::gtest)
  target_compile_options(qpu_fake_pi PRIVATE -O1)
endif()
aesbench_pytest(qpu_check_model tests LABELS slow)

aesbench_fuzzer(qpu_fuzz RUNS 20000 SOURCES loader_fuzz.cpp LIBRARIES aesbench_qpu
                SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/tests/example.qasm)
