#include "gl/functions.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "aesbench/error.hpp"

namespace aesbench::gl {
namespace {

Functions load() {
  fork_watch();
  void* library = dlopen("libEGL.so.1", RTLD_NOW);
  if (library == nullptr) {
    throw Unavailable(
        fmt::format("{}; install libegl1, libegl-mesa0 and libgl1-mesa-dri", dlerror()));
  }
  const auto find =
      reinterpret_cast<decltype(&eglGetProcAddress)>(dlsym(library, "eglGetProcAddress"));
  Functions found{};
#define AESBENCH_FIND(name) found.name = reinterpret_cast<decltype(found.name)>(find(#name));
  AESBENCH_GL_FUNCTIONS(AESBENCH_FIND)
  AESBENCH_FIND(eglGetPlatformDisplayEXT)
  AESBENCH_FIND(eglQueryDevicesEXT)
  AESBENCH_FIND(glDebugMessageCallbackKHR)
  if (found.eglGetPlatformDisplayEXT == nullptr || found.eglQueryDevicesEXT == nullptr) {
    throw Unavailable("EGL has no driver that works without a display; install libegl-mesa0");
  }
  return found;
}

}  // namespace

const common::ForkWatch& fork_watch() {
  static const common::ForkWatch watch;
  return watch;
}

const Functions& functions() {
  // Not const, so that a test can watch the calls.
  static Functions all = load();
  return all;
}

}  // namespace aesbench::gl
