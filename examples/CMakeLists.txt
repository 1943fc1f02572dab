cmake_minimum_required(VERSION 3.22)
project(aesbench_examples CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(AESBENCH_SOURCE)
  include(FetchContent)
  # Or GIT_REPOSITORY and GIT_TAG.
  FetchContent_Declare(aesbench SOURCE_DIR ${AESBENCH_SOURCE})
  FetchContent_MakeAvailable(aesbench)
else()
  find_package(aesbench 1 REQUIRED)
endif()

foreach(example encrypt own_backend packets)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE aesbench::aesbench)
endforeach()
