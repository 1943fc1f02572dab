# For scripts/licences: a file of each package whose code is compiled into our own programs.
set(compiled_in ${CpuFeatures_CONFIG} ${CLI11_CONFIG} ${fmt_CONFIG} ${nlohmann_json_CONFIG})
if(TARGET aesbench_fpga)
  list(APPEND compiled_in ${AESBENCH_VERILATOR})
endif()
if(TARGET aesbench_dpdk)
  list(APPEND compiled_in ${dpdk_INCLUDE_DIR}/rte_cryptodev.h)
endif()
list(JOIN compiled_in "\n" lines)
file(WRITE ${PROJECT_BINARY_DIR}/compiled-in.txt "${lines}\n")

if(SKBUILD)
  include(Wheel.cmake)
  return()
endif()

# Programs outside the tree link one shared library, so they need none of our dependencies' headers.
add_library(aesbench_library SHARED $<TARGET_OBJECTS:aesbench_api> $<TARGET_OBJECTS:aesbench_harness>
                                    $<TARGET_OBJECTS:aesbench_backends>)
add_library(aesbench::aesbench ALIAS aesbench_library)
target_link_libraries(aesbench_library PRIVATE aesbench_harness aesbench_backends)
target_link_options(aesbench_library PRIVATE LINKER:--exclude-libs,ALL)
target_compile_features(aesbench_library PUBLIC cxx_std_20)
target_include_directories(aesbench_library INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/harness/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(aesbench_library PROPERTIES OUTPUT_NAME aesbench EXPORT_NAME aesbench
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINKER_LANGUAGE CXX)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/aesbench)
write_basic_package_version_file(aesbenchConfigVersion.cmake COMPATIBILITY SameMajorVersion)
get_property(companions GLOBAL PROPERTY aesbench_companion_programs)
install(TARGETS aesbench ${companions})
install(TARGETS aesbench_library EXPORT aesbench)
# Under /usr, this is where OpenSSL looks.
cmake_path(APPEND modules lib ${CMAKE_LIBRARY_ARCHITECTURE} ossl-modules)
install(TARGETS aesbench_provider DESTINATION ${modules})
install(EXPORT aesbench NAMESPACE aesbench:: FILE aesbenchConfig.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/aesbenchConfigVersion.cmake DESTINATION ${package_dir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/harness/include/ TYPE INCLUDE)
set(vortex_kit abi.h example.c kernel.ld simt.h start.S)
list(TRANSFORM vortex_kit PREPEND ${PROJECT_SOURCE_DIR}/backends/vortex/kernels/)
install(FILES ${vortex_kit} DESTINATION ${CMAKE_INSTALL_DATADIR}/aesbench/vortex)
install(FILES ${PROJECT_SOURCE_DIR}/examples/fpga_core.v
        DESTINATION ${CMAKE_INSTALL_DATADIR}/aesbench/fpga)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples/plugins DESTINATION ${CMAKE_INSTALL_DATADIR}/aesbench)
install(CODE "
  include([[${CMAKE_CURRENT_SOURCE_DIR}/ManPage.cmake]])
  set(program [[${CMAKE_CROSSCOMPILING_EMULATOR}]] [[$<TARGET_FILE:aesbench>]])
  install_man_page(\"\${program}\" [[${CMAKE_INSTALL_MANDIR}/man1]])")
install(FILES completion.bash RENAME aesbench
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/results TYPE DOC
        PATTERN tests EXCLUDE)
# The manual links to pages that lie beside each backend's code.
file(GLOB backend_pages RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/backends/*/*.md)
foreach(page IN LISTS backend_pages)
  cmake_path(GET page PARENT_PATH folder)
  install(FILES ${PROJECT_SOURCE_DIR}/${page} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
set(AESBENCH_COPYRIGHT ${PROJECT_SOURCE_DIR}/LICENSE CACHE FILEPATH "The notices to install")
install(FILES ${AESBENCH_COPYRIGHT} TYPE DOC RENAME copyright)

file(STRINGS ${PROJECT_SOURCE_DIR}/scripts/aesbench/packages.txt python_packages)
list(JOIN python_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The aesbench maintainers")
set(CPACK_PACKAGE_DESCRIPTION "One AES API and one benchmark command for many kinds of machine.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# Loaded at run time, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libegl1, libgles2, libgl1-mesa-dri")
# For fpga.core.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "verilator, g++")
include(CPack)

aesbench_pytest(man_page_and_completion test_help.py LABELS lint)
aesbench_pytest(packaging test_packaging.py LABELS slow)
