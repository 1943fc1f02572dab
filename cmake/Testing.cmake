# Test labels: `slow` stays out of the quick subset and of the sanitizer and ARM runs; `lint` checks
# source rather than behaviour, and runs once. CTest starts the tests of the highest COST first.
if(AESBENCH_TESTS)
  enable_testing()
  add_custom_target(fuzzers)
  find_package(GTest REQUIRED)
  find_program(AESBENCH_TEST_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin
               DOC "A Python that has the packages of every requirements.txt")
  # By its place and not by a search, since scripts/test may install it after a first configuring.
  execute_process(COMMAND ${AESBENCH_TEST_PYTHON} -c "import sysconfig; print(sysconfig.get_path('purelib'))"
                  OUTPUT_VARIABLE python_packages OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(AESBENCH_GCM_SIV_VECTORS ${python_packages}/cryptography_vectors/ciphers/AES/GCM-SIV/openssl.txt
      CACHE FILEPATH "RFC 8452's vectors, from PyPI's cryptography-vectors, since Debian 12's lacks them")
endif()

# aesbench_test(NAME SOURCES files... [LIBRARIES targets...] [LABELS labels...] [SLOW_FILTER glob])
# One GoogleTest program. Tests that match SLOW_FILTER run apart, as NAME_slow.
function(aesbench_test name)
  if(NOT AESBENCH_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SLOW_FILTER" "SOURCES;LIBRARIES;LABELS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} aesbench_common OpenSSL::Crypto
                                        GTest::gtest_main)
  aesbench_build_in_batches(${name} 12)
  aesbench_use_precompiled(${name} test)
  # Tests are long and run once; optimising them costs more time than it saves.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  target_compile_definitions(${name} PRIVATE TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  add_test(NAME ${name} COMMAND ${name} --gtest_filter=-${arg_SLOW_FILTER})
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" COST 10)
  if(arg_SLOW_FILTER)
    add_test(NAME ${name}_slow COMMAND ${name} --gtest_filter=${arg_SLOW_FILTER})
    set_tests_properties(${name}_slow PROPERTIES LABELS slow COST 50)
  endif()
endfunction()

# Puts every kernel of a backend through the conformance suite and the published vector files.
function(aesbench_enrol name)
  if(NOT AESBENCH_TESTS)
    return()
  endif()
  find_path(AESBENCH_CAVP_DIR ECB/ECBMMT128.rsp REQUIRED NO_CMAKE_FIND_ROOT_PATH
            PATHS /usr/lib/python3/dist-packages/cryptography_vectors/ciphers/AES
            DOC "NIST's vectors, from the package python3-cryptography-vectors")
  set(cavp ${AESBENCH_CAVP_DIR})
  file(GLOB varied ${cavp}/*/*MMT*.rsp ${cavp}/CTR/*.txt ${cavp}/CCM/*128.rsp)
  list(APPEND varied ${AESBENCH_GCM_SIV_VECTORS} ${cavp}/../ChaCha20Poly1305/openssl.txt
       ${cavp}/../ChaCha20Poly1305/boringssl.txt)
  file(GLOB rest ${cavp}/*/*Sbox*.rsp ${cavp}/*/*Var*.rsp ${cavp}/XTS/*/*.rsp ${cavp}/GCM/*.rsp
       ${cavp}/CCM/*192.rsp ${cavp}/CCM/*256.rsp)
  list(FILTER varied EXCLUDE REGEX "/CFB[18][A-Z]")
  list(FILTER rest EXCLUDE REGEX "/CFB[18][A-Z]")
  get_property(settings GLOBAL PROPERTY aesbench_${name}_test_settings)
  list(TRANSFORM settings PREPEND --set=)
  set(verify aesbench verify --backend ${name}:all ${settings})
  add_test(NAME conformance_${name} COMMAND ${verify})
  set_tests_properties(conformance_${name} PROPERTIES COST 20)
  get_property(cavp_settings GLOBAL PROPERTY aesbench_${name}_cavp_settings)
  list(TRANSFORM cavp_settings PREPEND --set=)
  list(APPEND verify ${cavp_settings})
  add_test(NAME conformance_${name}_cavp_messages COMMAND ${verify} ${varied})
  add_test(NAME conformance_${name}_cavp_rest COMMAND ${verify} ${rest})
  set_tests_properties(conformance_${name}_cavp_rest PROPERTIES LABELS slow COST 50)
endfunction()

# aesbench_pytest(NAME PATH [LABELS labels...]): Python tests, which find the program through
# AESBENCH_PROGRAM. They stay out of cross builds.
function(aesbench_pytest name path)
  if(NOT AESBENCH_TESTS OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LABELS")
  add_test(NAME ${name} COMMAND ${AESBENCH_TEST_PYTHON} -m pytest -q -p no:cacheprovider ${path}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" COST 100
                       ENVIRONMENT AESBENCH_PROGRAM=${PROJECT_BINARY_DIR}/aesbench)
endfunction()

# aesbench_fuzzer(NAME RUNS count SOURCES files... LIBRARIES targets... [SEEDS files...])
# A libFuzzer target with a short seeded run as its test. Without AESBENCH_FUZZ it is only compiled.
function(aesbench_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUNS" "SOURCES;LIBRARIES;SEEDS")
  if(AESBENCH_FUZZ)
    add_executable(${name} ${arg_SOURCES})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${name})
    list(JOIN arg_SEEDS "," seeds)
    add_test(NAME ${name} COMMAND_EXPAND_LISTS
             COMMAND ${name} -seed=1 -runs=${arg_RUNS} "$<$<BOOL:${arg_SEEDS}>:-seed_inputs=${seeds}>")
    set_tests_properties(${name} PROPERTIES LABELS fuzz)
  elseif(AESBENCH_TESTS)
    add_library(${name} OBJECT ${arg_SOURCES})
  else()
    return()
  endif()
  target_link_libraries(${name} PRIVATE aesbench_common ${arg_LIBRARIES})
  aesbench_use_precompiled(${name} library)
endfunction()
