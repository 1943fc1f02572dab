find_program(AESBENCH_VERILATOR verilator DOC "Compiles the FPGA cores to C++")
if(AESBENCH_VERILATOR)
  execute_process(COMMAND ${AESBENCH_VERILATOR} --version OUTPUT_VARIABLE verilator_banner)
  string(REGEX MATCH "[0-9]+\\.[0-9]+" verilator_version "${verilator_banner}")
endif()
if(NOT verilator_version VERSION_GREATER_EQUAL 5)
  aesbench_backend_missing(fpga "install verilator, version 5 or later, and build again")
  return()
endif()
execute_process(COMMAND ${AESBENCH_VERILATOR} --getenv VERILATOR_ROOT
                OUTPUT_VARIABLE verilator_root OUTPUT_STRIP_TRAILING_WHITESPACE)
set(runtime ${verilator_root}/include)

set(rtl rtl/generated/aes_cores.v rtl/axi_lite_port.sv rtl/aes_engine.sv rtl/aes_stream.sv
        rtl/aes_lite.sv)
# The package comes first.
foreach(part steps queue parser key_slots tweaks chaining sealing burst)
  list(APPEND rtl rtl/burst/aes_${part}.sv)
endforeach()
foreach(part transposer batch_commands batch_results batch)
  list(APPEND rtl rtl/batch/aes_${part}.sv)
endforeach()

add_library(fpga_models STATIC ${runtime}/verilated.cpp ${runtime}/verilated_threads.cpp
                               ${runtime}/verilated_vcd_c.cpp)
target_include_directories(fpga_models SYSTEM PUBLIC ${runtime} ${runtime}/vltstd)
target_link_libraries(fpga_models PUBLIC Threads::Threads)
# This is Verilator's code: no warnings and no sanitizers, which would slow it many times.
set_property(TARGET fpga_models PROPERTY COMPILE_OPTIONS -w -O1 -g0)

# fpga_model(NAME Verilator's options...) adds the class VNAME to fpga_models.
function(fpga_model name)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(
    OUTPUT ${folder}/all.cxx ${folder}/V${name}.h
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
    COMMAND ${AESBENCH_VERILATOR} --cc -O3 --x-assign fast --x-initial fast --trace --trace-depth 1
            --output-split-cfuncs 2000 -Wno-fatal -Wno-lint --prefix V${name} --Mdir ${folder}
            ${ARGN} ${rtl}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DOUTPUT=${folder}/all.cxx -P Unite.cmake
    DEPENDS ${rtl} Unite.cmake ${AESBENCH_VERILATOR}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  target_sources(fpga_models PRIVATE ${folder}/all.cxx)
  target_include_directories(fpga_models SYSTEM INTERFACE ${folder})
endfunction()

fpga_model(pipelined --top-module aes_stream "-GUNROLLED=1'b1")
fpga_model(iterative --top-module aes_stream "-GUNROLLED=1'b0")
fpga_model(lite --top-module aes_lite)
fpga_model(batch --top-module aes_batch)
# The smaller forms, which synthesize.py routes and fpga.form picks.
set(one_mode_128 "-GBASIC=1'b0" "-GLONG_KEYS=1'b0")
set(gcm128 --top-module aes_batch ${one_mode_128} "-GXTS=1'b0" "-GINVERSE=1'b0")
fpga_model(gcm128 ${gcm128})
fpga_model(xts128 --top-module aes_burst ${one_mode_128} "-GGCM=1'b0")
fpga_model(pipelined128 --top-module aes_stream "-GUNROLLED=1'b1" "-GFULL=1'b0")
fpga_model(iterative128 --top-module aes_stream "-GUNROLLED=1'b0" "-GFULL=1'b0")

aesbench_backend(
  fpga
  SOURCES backend.cpp bus.cpp dump.cpp forms.cpp lite_context.cpp one_key_core.cpp rtl.cpp
          stream_context.cpp trace_file.cpp bursts/cbc_streams.cpp bursts/commands.cpp bursts/dma.cpp
          bursts/driver.cpp bursts/engine_time.cpp
          user/build.cpp user/file_list.cpp user/handshakes.cpp user/port_check.cpp user/preprocess.cpp
          user/reading_order.cpp user/sources.cpp user/tools.cpp user/user_core.cpp user/words.cpp
  LIBRARIES fpga_models OpenSSL::Crypto ${CMAKE_DL_LIBS})
aesbench_build_in_batches(aesbench_fpga 10)
set_source_files_properties(rtl.cpp lite_context.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
foreach(file IN LISTS rtl ITEMS ports.hpp verilated_rtl.hpp user/entry.cpp.in user/runtime.cpp.in)
  cmake_path(GET file STEM stem)
  aesbench_embed(aesbench_fpga fpga_${stem} ${file})
endforeach()

aesbench_test(fpga_test SOURCES tests/aftermath_test.cpp tests/backend_test.cpp tests/burst_test.cpp
              tests/overlap_test.cpp
              LIBRARIES aesbench_fpga aesbench_harness GTest::gmock
              SLOW_FILTER *Slow.*)
aesbench_pytest(fpga_depth tests/test_depth.py LABELS slow)
aesbench_pytest(fpga_forms tests/test_forms.py)
aesbench_pytest(fpga_cocotb tests/test_rtl.py LABELS slow)
aesbench_pytest(fpga_user_core "tests/test_user_core.py;tests/test_core_files.py" LABELS slow)

aesbench_fuzzer(fpga_words_fuzz RUNS 20000 SOURCES user/words_fuzz.cpp user/words.cpp
                LIBRARIES aesbench_common SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/rtl/burst/aes_queue.sv)

function(fpga_lint name)
  if(AESBENCH_TESTS)
    add_test(NAME fpga_lint_${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(fpga_lint_${name} PROPERTIES LABELS lint)
  endif()
endfunction()

set(lint ${AESBENCH_VERILATOR} --lint-only -Wall -DAES_CHECK_AXI rtl/axi_channel_rules.sv)
# Beside another top module, the burst core's package would count as unused.
set(one_key_rtl ${rtl})
list(FILTER one_key_rtl EXCLUDE REGEX /burst/|/batch/)
foreach(unrolled 0 1)
  set(stream ${lint} ${one_key_rtl} --top-module aes_stream "-GUNROLLED=1'b${unrolled}")
  fpga_lint(stream_${unrolled}_full ${stream})
  fpga_lint(stream_${unrolled}_least ${stream} "-GFULL=1'b0" "-GMODES=1'b0")
endforeach()
fpga_lint(lite ${lint} ${one_key_rtl} --top-module aes_lite -GCORES=3)
fpga_lint(batch ${lint} ${rtl} --top-module aes_batch)
# The signals of the parts that a form leaves out are unused.
fpga_lint(gcm128 ${lint} ${rtl} ${gcm128} -Wno-UNUSED)
fpga_lint(example ${AESBENCH_VERILATOR} --lint-only -Wall --default-language 1364-2005
          ${PROJECT_SOURCE_DIR}/examples/fpga_core.v)
fpga_lint(generated ${AESBENCH_TEST_PYTHON} hls/generate.py --check)

add_custom_target(fpga-synthesis COMMAND ${PROJECT_SOURCE_DIR}/scripts/synthesize
                  USES_TERMINAL VERBATIM)
