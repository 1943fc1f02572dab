#include "gl/functions.hpp"

#include <fmt/format.h>

#include "aesbench/error.hpp"
#include "common/loaded_library.hpp"

namespace aesbench::gl {
namespace {

auto load_egl() {
  try {
    return common::load_function<decltype(&eglGetProcAddress)>("libEGL.so.1", "eglGetProcAddress");
  } catch (const Unavailable& error) {
    throw Unavailable(
        fmt::format("{}; install libegl1, libegl-mesa0 and libgl1-mesa-dri", error.what()));
  }
}

Functions load() {
  fork_watch();
  const auto find = load_egl();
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
