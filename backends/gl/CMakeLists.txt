find_path(egl_INCLUDE_DIR EGL/egl.h)
find_path(gles_INCLUDE_DIR GLES3/gl32.h)
if(NOT egl_INCLUDE_DIR OR NOT gles_INCLUDE_DIR)
  aesbench_backend_missing(gl "install libegl-dev and libgles-dev, and build again")
  return()
endif()

aesbench_backend(gl SOURCES backend.cpp compute.cpp compute_bursts.cpp compute_program.cpp
                 context_pool.cpp fragment.cpp functions.cpp renderer.cpp
                 LIBRARIES ${CMAKE_DL_LIBS} TEST_SETTINGS gl.chunk=3K gl.viewport=64)
aesbench_build_in_batches(aesbench_gl 8)
target_include_directories(aesbench_gl SYSTEM PUBLIC ${egl_INCLUDE_DIR} ${gles_INCLUDE_DIR})
foreach(shader rounds.glsl blocks.comp segments.comp xts.glsl gcm.glsl cover.vert texels.glsl
               sub_bytes.frag shift_rows.frag mix_columns.frag add_round_key.frag)
  cmake_path(GET shader STEM name)
  aesbench_embed(aesbench_gl gl_${name} shaders/${shader})
endforeach()

aesbench_test(gl_test SOURCES tests/gl_test.cpp LIBRARIES aesbench_gl aesbench_harness_internals
              SLOW_FILTER *Slow.*)
aesbench_pytest(gl_shaders tests/test_shaders.py LABELS slow)
