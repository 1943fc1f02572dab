# aesbench_embed(TARGET NAME FILE) defines `std::string_view aesbench::embedded::NAME()` with the
# bytes of FILE, which may be generated. The header "embedded/TARGET.hpp" declares all of a target's.
function(aesbench_embed target name file)
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${file} -DOUTPUT=${source}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${file}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

  get_target_property(earlier_names ${target} AESBENCH_EMBEDDED)
  if(NOT earlier_names)
    aesbench_declare_embedded(${target})
  endif()
  set_property(TARGET ${target} APPEND PROPERTY AESBENCH_EMBEDDED ${name})
endfunction()

# The header is written once all the target's names are known.
function(aesbench_declare_embedded target)
  set(names $<TARGET_PROPERTY:${target},AESBENCH_EMBEDDED>)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/embedded/${target}.hpp CONTENT "#pragma once
#include <string_view>
namespace aesbench::embedded {
std::string_view $<JOIN:${names},()$<SEMICOLON>\nstd::string_view >();
}
")
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  file(WRITE ${OUTPUT} "#include <string_view>
namespace aesbench::embedded {
std::string_view ${NAME}() {
  static constexpr char bytes[] = \"${escaped}\";
  return {bytes, sizeof bytes - 1};
}
}
")
endif()
