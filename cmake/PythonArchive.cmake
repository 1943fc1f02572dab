# Packs the Python package, with the published figures that it reads, as ${analysis_archive}.
set(analysis_archive ${CMAKE_CURRENT_BINARY_DIR}/analysis.zip)
set(stage ${CMAKE_CURRENT_BINARY_DIR}/analysis-stage)
set(scripts ${PROJECT_SOURCE_DIR}/scripts)
file(GLOB_RECURSE code CONFIGURE_DEPENDS ${scripts}/aesbench/*.py ${scripts}/aesbench/report/templates/*)

# Python keeps no bytecode for an archive, and compiling is half the time of a short command. So
# the archive brings its own. Another version of Python passes over it, and reads the source.
find_program(AESBENCH_BYTECODE_PYTHON python3 HINTS /usr/bin NO_CMAKE_FIND_ROOT_PATH
             DOC "The Python that will run the analysis commands")
if(AESBENCH_BYTECODE_PYTHON)
  set(add_bytecode COMMAND ${CMAKE_COMMAND} -E chdir ${stage} ${AESBENCH_BYTECODE_PYTHON} -m compileall
                   -q -b --invalidation-mode unchecked-hash aesbench)
endif()

add_custom_command(
  OUTPUT ${analysis_archive}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${stage}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${scripts}/aesbench ${stage}/aesbench
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${stage}/aesbench/tests
  COMMAND find ${stage} -name __pycache__ -prune -exec rm -r {} +
  ${add_bytecode}
  COMMAND ${CMAKE_COMMAND} -E copy ${published_figures} ${stage}/aesbench
  COMMAND ${CMAKE_COMMAND} -E copy ${scripts}/__main__.py ${stage}
  COMMAND ${CMAKE_COMMAND} -E chdir ${stage} ${CMAKE_COMMAND} -E tar cf ${analysis_archive}
          --format=zip --mtime=2000-01-01 __main__.py aesbench
  DEPENDS ${code} ${published_figures} ${scripts}/__main__.py
  VERBATIM)
