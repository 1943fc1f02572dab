# Packs the Python package, with the published figures that it reads, as ${analysis_archive}.
set(analysis_archive ${CMAKE_CURRENT_BINARY_DIR}/analysis.zip)
set(scripts ${PROJECT_SOURCE_DIR}/scripts)
file(GLOB analysis_files CONFIGURE_DEPENDS RELATIVE ${scripts} ${scripts}/__main__.py
     ${scripts}/analysis/*.py ${scripts}/analysis/papers/*.py ${scripts}/analysis/templates/*)
list(FILTER analysis_files EXCLUDE REGEX "/(test_[^/]*|conftest)\\.py$")
list(TRANSFORM analysis_files PREPEND ${scripts}/ OUTPUT_VARIABLE analysis_paths)
add_custom_command(
  OUTPUT ${analysis_archive}
  COMMAND ${CMAKE_COMMAND} -E tar cf ${analysis_archive} --format=zip --mtime=2000-01-01
          ${analysis_files}
  WORKING_DIRECTORY ${scripts}
  DEPENDS ${analysis_paths}
  VERBATIM)
