// EGL and GL ES, found at run time, so that the program starts on a machine without them.
#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl32.h>

#include "common/fork_watch.hpp"

namespace aesbench::gl {

// clang-format off
#define AESBENCH_GL_FUNCTIONS(X) \
  X(eglBindAPI) X(eglChooseConfig) X(eglCreateContext) X(eglGetCurrentContext) \
  X(eglGetCurrentDisplay) X(eglGetCurrentSurface) X(eglGetError) X(eglInitialize) \
  X(eglMakeCurrent) X(eglQueryString) X(glActiveTexture) X(glAttachShader) \
  X(glBindAttribLocation) X(glBindBuffer) X(glBindBufferBase) X(glBindFramebuffer) \
  X(glBindTexture) X(glBufferData) X(glBufferSubData) X(glCheckFramebufferStatus) \
  X(glClientWaitSync) X(glCompileShader) X(glCopyBufferSubData) X(glDeleteSync) X(glFenceSync) \
  X(glCreateProgram) X(glCreateShader) X(glDeleteBuffers) \
  X(glDeleteFramebuffers) X(glDeleteProgram) X(glDeleteShader) X(glDeleteTextures) X(glDisable) \
  X(glDispatchCompute) X(glDrawArrays) X(glEnable) X(glEnableVertexAttribArray) X(glFinish) \
  X(glFlush) X(glFramebufferTexture2D) X(glGenBuffers) X(glGenFramebuffers) X(glGenTextures) \
  X(glGetError) X(glGetInteger64v) X(glGetIntegeri_v) X(glGetIntegerv) X(glGetProgramInfoLog) \
  X(glGetProgramiv) X(glGetShaderInfoLog) X(glGetShaderiv) X(glGetString) \
  X(glGetUniformLocation) X(glLinkProgram) X(glMapBufferRange) X(glMemoryBarrier) \
  X(glReadPixels) X(glShaderSource) X(glTexImage2D) X(glTexParameteri) X(glTexSubImage2D) \
  X(glUniform1f) X(glUniform1i) X(glUniform2f) X(glUniform4uiv) \
  X(glUnmapBuffer) X(glUseProgram) X(glVertexAttribPointer) X(glViewport)
// clang-format on

struct Functions {
#define AESBENCH_DECLARE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  AESBENCH_GL_FUNCTIONS(AESBENCH_DECLARE)
#undef AESBENCH_DECLARE
  PFNEGLGETPLATFORMDISPLAYEXTPROC eglGetPlatformDisplayEXT;
  PFNEGLQUERYDEVICESEXTPROC eglQueryDevicesEXT;
  // Before ES 3.2, GL_KHR_debug promises only this name.
  PFNGLDEBUGMESSAGECALLBACKPROC glDebugMessageCallbackKHR;
};

// Throws Unavailable.
const Functions& functions();

// From the loading of EGL on. A child may call none of the functions.
const common::ForkWatch& fork_watch();

}  // namespace aesbench::gl
