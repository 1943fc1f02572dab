# What pip installs beside the Python package's own files.
get_property(companions GLOBAL PROPERTY aesbench_companion_programs)
set(programs aesbench ${companions})
add_custom_target(wheel_programs DEPENDS ${programs})
install(TARGETS ${programs} DESTINATION aesbench/bin)
install(FILES ${PROJECT_SOURCE_DIR}/harness/include/aesbench/plugin.h
        DESTINATION aesbench/include/aesbench)
install(FILES ${published_figures} DESTINATION aesbench)

# pip cannot install a system's packages, so the libraries come along: all but those that every
# Python has beside it. The old kind of search path also serves the libraries' own needs.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib"
                      INSTALL_RPATH_USE_LINK_PATH ON)
foreach(program IN LISTS programs)
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
endforeach()
set(left_to_the_system "c|m|dl|rt|pthread|gcc_s|stdc..")
if(NOT AESBENCH_MANYLINUX)
  string(APPEND left_to_the_system "|crypto")
endif()
install(CODE "set(left_to_the_system [[${left_to_the_system}]])")
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES $<TARGET_FILE:aesbench> RESOLVED_DEPENDENCIES_VAR found
       PRE_EXCLUDE_REGEXES "^ld-" "^lib(${left_to_the_system})[.]so")
  set(folder $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/aesbench/lib)
  file(MAKE_DIRECTORY ${folder})
  foreach(library IN LISTS found)
    cmake_path(GET library FILENAME name)
    file(COPY_FILE ${library} ${folder}/${name})
  endforeach()
]])

# A wheel that is handed on carries the licences of what it holds. auditwheel looks at each library
# alone, and would add a second copy of any that it cannot find from there.
if(AESBENCH_MANYLINUX)
  install(CODE "set(licences [[${PROJECT_SOURCE_DIR}/scripts/licences;${compiled_in}]])")
  install(CODE [[
    execute_process(COMMAND ${licences} ${found} OUTPUT_FILE ${folder}/../LICENCES.txt
                    COMMAND_ERROR_IS_FATAL ANY)
    file(GLOB copies ${folder}/*)
    execute_process(COMMAND patchelf --force-rpath --set-rpath $ORIGIN ${copies}
                    COMMAND_ERROR_IS_FATAL ANY)
  ]])
endif()
