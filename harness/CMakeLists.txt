add_library(aesbench_api STATIC api/backend.cpp api/cipher.cpp api/settings.cpp api/sizes.cpp
                                api/text.cpp)
target_include_directories(
  aesbench_api PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
target_compile_features(aesbench_api PUBLIC cxx_std_20)
target_link_libraries(aesbench_api PRIVATE fmt::fmt)
