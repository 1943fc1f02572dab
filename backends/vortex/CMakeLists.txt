find_program(AESBENCH_RISCV_GCC riscv64-unknown-elf-gcc DOC "The compiler of the Vortex kernels")
if(AESBENCH_RISCV_GCC)
  execute_process(COMMAND ${AESBENCH_RISCV_GCC} -dumpfullversion
                  OUTPUT_VARIABLE riscv_gcc_version OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
# The scalar crypto extensions came with version 12.
if(NOT riscv_gcc_version VERSION_GREATER_EQUAL 12)
  aesbench_backend_missing(vortex "install gcc-riscv64-unknown-elf, version 12 or later")
  return()
endif()

set(plain -march=rv32im_zicsr)
set(paper ${plain} -DVORTEX_PAPER_ISA)
set(crypto -march=rv32im_zicsr_zkne_zknd_zknh_zbkb)
set(custom ${crypto}_zbkc -DVORTEX_CUSTOM_ISA)
# Our kernels order their own instructions; gcc's first scheduling pass would only add spills.
set(ours -O2 -fno-schedule-insns)

# vortex_elf(NAME flags and files of kernels/...) builds NAME.elf.
function(vortex_elf name)
  set(elf ${CMAKE_CURRENT_BINARY_DIR}/${name}.elf)
  file(GLOB inputs ${CMAKE_CURRENT_SOURCE_DIR}/kernels/*)
  add_custom_command(
    OUTPUT ${elf}
    COMMAND ${AESBENCH_RISCV_GCC} -mabi=ilp32 -mno-relax -ffreestanding -nostdlib -static -Wall
            -Wextra $<$<BOOL:${AESBENCH_WERROR}>:-Werror> --param=min-pagesize=0 -T kernel.ld
            -Wl,--nmagic,--discard-locals start.S ${ARGN} -o ${elf}
    DEPENDS ${inputs}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/kernels
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# vortex_kernel(TARGET NAME ...) also embeds it, as vortex_NAME().
function(vortex_kernel target name)
  vortex_elf(${name} ${ARGN})
  aesbench_embed(${target} vortex_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.elf)
endfunction()

aesbench_backend(
  vortex
  SOURCES backend.cpp built_in.cpp bursts/bursts.cpp bursts/job.cpp bursts/key_table.cpp
          bursts/launch.cpp bursts/launch_plan.cpp bursts/pieces.cpp bursts/pipeline.cpp
          bursts/tapes.cpp context.cpp driver.cpp isa/executor.cpp isa/extensions.cpp
          isa/instruction.cpp isa/program.cpp platform.cpp
          timing/core.cpp timing/load_store.cpp timing/machine.cpp
  LIBRARIES OpenSSL::Crypto
  # NIST's GCM files take half as long with clmul. The tests below cover the other ways to hash.
  TEST_SETTINGS vortex.isa=zbkc
  # A vector has a few blocks, so more cores would only start and stop.
  CAVP_SETTINGS vortex.cores=2)
aesbench_build_in_batches(aesbench_vortex 8)
set_property(SOURCE backend.cpp tests/paper_test.cpp
             PROPERTY COMPILE_DEFINITIONS VORTEX_COMPILER_VERSION="${riscv_gcc_version}")
vortex_kernel(aesbench_vortex tuned ${crypto} ${ours} tuned.c)
vortex_kernel(aesbench_vortex ttable ${plain} ${ours} ttable.c)
vortex_kernel(aesbench_vortex native -march=rv32im_zicsr_zkne_zknd -O3 native.c memcpy.c)
vortex_kernel(aesbench_vortex software ${plain} -O3 software.c memcpy.c)
vortex_kernel(aesbench_vortex tuned_paper ${paper} ${ours} tuned.c)
vortex_kernel(aesbench_vortex tuned_custom ${custom} ${ours} tuned.c)
vortex_kernel(aesbench_vortex native_paper ${paper} -O3 native.c memcpy.c)

# Nothing here uses gp or tp, and XTS needs every register.
set(bursts ${ours} -DBURSTS -fcall-saved-gp -fcall-saved-tp)
vortex_kernel(aesbench_vortex tuned_bursts ${crypto} ${bursts} tuned.c)
vortex_kernel(aesbench_vortex tuned_bursts_paper ${paper} ${bursts} tuned.c)
vortex_kernel(aesbench_vortex tuned_bursts_zbkc ${crypto}_zbkc ${bursts} tuned.c)
vortex_kernel(aesbench_vortex tuned_bursts_custom ${custom} ${bursts} tuned.c)
vortex_kernel(aesbench_vortex ttable_bursts ${plain} ${bursts} ttable.c)
vortex_kernel(aesbench_vortex ttable_bursts_zbkc ${plain}_zbkb_zbkc ${bursts} ttable.c)

add_library(vortex_paper STATIC paper/experiments.cpp)
target_link_libraries(vortex_paper PUBLIC aesbench_vortex OpenSSL::Crypto)
foreach(variant software hybrid native)
  vortex_kernel(vortex_paper sha256_${variant} -march=rv32im_zicsr_zknh -O3 -DSHA256_${variant}
                sha256.c)
endforeach()
add_executable(aesbench-vortex-paper paper/main.cpp)
target_link_libraries(aesbench-vortex-paper PRIVATE vortex_paper)
set_property(TARGET aesbench-vortex-paper PROPERTY RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_property(GLOBAL APPEND PROPERTY aesbench_companion_programs aesbench-vortex-paper)

vortex_elf(example ${crypto} -O3 example.c)
set(example ${CMAKE_CURRENT_BINARY_DIR}/example.elf)
set_property(SOURCE tests/backend_test.cpp PROPERTY COMPILE_DEFINITIONS EXAMPLE_ELF="${example}")
aesbench_test(
  vortex_test
  SOURCES tests/backend_test.cpp tests/burst_test.cpp tests/depth_test.cpp
          tests/extension_test.cpp tests/isa_test.cpp tests/paper_test.cpp
          tests/simt_test.cpp tests/timing_test.cpp ${example}
  LIBRARIES vortex_paper
  SLOW_FILTER *Slow.*)
aesbench_pytest(vortex_command_line tests/test_command_line.py)

aesbench_fuzzer(vortex_fuzz RUNS 2000 SOURCES program_fuzz.cpp ${example} LIBRARIES aesbench_vortex
                SEEDS ${example})
