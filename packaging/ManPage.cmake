# Fills aesbench.1.in with each command's --help. It runs at installation, so a build does not wait for it.
# help2man would make a page for each command, and would ask for Perl on the installing machine.
cmake_policy(VERSION 3.22)

# Both kinds of help, CLI11's and argparse's, have headings that end in a colon. Under those, each
# term is indented by two spaces, and its description follows after a gap or on the next line.
function(help_as_roff help heading_request result)
  string(REPLACE "\\" "\\e" text "\n${help}")
  string(REPLACE "-" "\\-" text "${text}")
  # \& keeps a line that begins with a dot or an apostrophe from being read as a request.
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
  string(REGEX REPLACE "\n[Uu]sage: " "\n.PP\nUsage: " text "${text}")
  string(REGEX REPLACE "\n\n([A-Za-z ]+):\n" "\n${heading_request} \"\\1\"\n" text "${text}")
  string(REPLACE "\n\n" "\n.PP\n" text "${text}")
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)" "\n.TP\n\\\\fB\\1\\\\fR\n" text "${text}")
  string(REGEX REPLACE "\n +" "\n\\\\&" text "${text}")
  string(REGEX REPLACE "\n\n+" "\n" text "${text}")
  string(REGEX REPLACE "^\n(\\.PP\n)?|(\n\\.PP)?\n$" "" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(section_of_command program command result)
  execute_process(COMMAND ${program} ${command} --help
                  OUTPUT_VARIABLE help ERROR_VARIABLE error RESULT_VARIABLE status)
  # An analysis command fails where Python or its packages are missing.
  if(NOT status EQUAL 0)
    message(WARNING "The man page will lack the options of ${command}. ${error}")
    set(help "For its options, run `aesbench ${command} --help`.\n")
  endif()
  help_as_roff("${help}" ".PP\n.I" text)
  set(${result} ".SS ${command}\n${text}" PARENT_SCOPE)
endfunction()

# `program` is a list, since it begins with an emulator in a cross build.
function(install_man_page program folder)
  execute_process(COMMAND ${program} --help OUTPUT_VARIABLE help ERROR_VARIABLE error RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(WARNING "Leaving out the man page, since the program does not run here: ${status} ${error}")
    return()
  endif()
  # The page has its own description and synopsis.
  string(REGEX MATCH "\n\n.*" parts "${help}")
  help_as_roff("${parts}" ".SH" sweep)
  string(REGEX MATCHALL "\n\\.SH [^\n]+" headings "\n${sweep}")
  foreach(heading IN LISTS headings)
    string(STRIP "${heading}" heading)
    string(TOUPPER "${heading}" capitals)
    string(REPLACE "${heading}" "${capitals}" sweep "${sweep}")
  endforeach()

  string(REGEX MATCH "\n(Subcommands|SUBCOMMANDS):(\n[^\n]+)+" listed "${help}")
  string(REGEX MATCHALL "\n  [a-z]+" names "${listed}")
  set(commands "")
  foreach(name IN LISTS names)
    string(STRIP "${name}" name)
    section_of_command("${program}" ${name} section)
    string(APPEND commands "${section}\n")
  endforeach()
  string(STRIP "${commands}" commands)

  # It is written in its place, so that an installation as root leaves nothing in the build folder.
  if(NOT IS_ABSOLUTE "${folder}")
    set(folder "${CMAKE_INSTALL_PREFIX}/${folder}")
  endif()
  get_filename_component(page "${folder}/aesbench.1" ABSOLUTE)
  message(STATUS "Installing: $ENV{DESTDIR}${page}")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/aesbench.1.in" "$ENV{DESTDIR}${page}" @ONLY NO_SOURCE_PERMISSIONS)
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} "${page}" PARENT_SCOPE)
endfunction()
