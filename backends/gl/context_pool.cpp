#include "gl/context_pool.hpp"

#include <fmt/format.h>

#include <cstring>

#include "aesbench/error.hpp"

namespace aesbench::gl {
namespace {

[[noreturn]] void throw_egl_error(const char* what) {
  const EGLint error = functions().eglGetError();
  throw DeviceError(error == EGL_CONTEXT_LOST
                        ? "EGL_CONTEXT_LOST"
                        : fmt::format("cannot {}: EGL error {:#x}", what, error));
}

}  // namespace

struct ContextPool::Held {
  ~Held() { give_back(); }

  void give_back() {
    if (pool == nullptr || fork_watch().in_a_child()) return;
    if (functions().eglGetCurrentContext() == context)
      functions().eglMakeCurrent(pool->display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    const std::lock_guard lock(pool->mutex_);
    pool->idle_.push_back(context);
    pool = nullptr;
    context = EGL_NO_CONTEXT;
  }

  ContextPool* pool = nullptr;
  EGLContext context = EGL_NO_CONTEXT;
};

ContextPool::Held& ContextPool::held_by_this_thread() {
  thread_local Held held;
  return held;
}

ContextPool::ContextPool(EGLDeviceEXT device) {
  const Functions& f = functions();
  const auto require = [&](bool worked, const char* what) {
    if (worked) return;
    throw Unavailable(
        fmt::format("cannot {} (EGL error {:#x}); install libgl1-mesa-dri or the GPU's driver, "
                    "and join the group `render`",
                    what, f.eglGetError()));
  };
  display_ = f.eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  require(f.eglInitialize(display_, nullptr, nullptr) == EGL_TRUE, "open the device");
  const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                           EGL_OPENGL_ES2_BIT, EGL_NONE};
  EGLint configs = 0;
  f.eglChooseConfig(display_, wanted, &config_, 1, &configs);
  require(configs == 1, "find OpenGL ES");
  first_ = make_context();
  require(first_ != EGL_NO_CONTEXT, "make a context");
  idle_.push_back(first_);
}

EGLContext ContextPool::make_context() const {
  const Functions& f = functions();
  // Asking for version 2 gives the newest that is compatible with it. A GPU reset then shows as
  // GL_CONTEXT_LOST, where the driver can tell.
  const char* extensions = f.eglQueryString(display_, EGL_EXTENSIONS);
  const bool robust = extensions != nullptr &&
                      std::strstr(extensions, "EGL_EXT_create_context_robustness") != nullptr;
  const EGLint attributes[] = {
      EGL_CONTEXT_CLIENT_VERSION, 2,
      robust ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT : EGL_NONE,
      EGL_LOSE_CONTEXT_ON_RESET_EXT, EGL_NONE};
  if (f.eglBindAPI(EGL_OPENGL_ES_API) != EGL_TRUE) return EGL_NO_CONTEXT;
  return f.eglCreateContext(display_, config_, first_, attributes);
}

EGLContext ContextPool::take() {
  const std::lock_guard lock(mutex_);
  EGLContext context = idle_.empty() ? make_context() : idle_.back();
  if (context == EGL_NO_CONTEXT) throw_egl_error("make a context for another thread");
  if (!idle_.empty()) idle_.pop_back();
  return context;
}

ContextPool::Loan::Loan(ContextPool& pool, bool keep) : keep_(keep) {
  const Functions& f = functions();
  Held& held = held_by_this_thread();
  EGLContext found = f.eglGetCurrentContext();
  if (held.pool == &pool && found == held.context) return;
  if (found != EGL_NO_CONTEXT && found != held.context) {
    users_display_ = f.eglGetCurrentDisplay();
    users_draw_ = f.eglGetCurrentSurface(EGL_DRAW);
    users_read_ = f.eglGetCurrentSurface(EGL_READ);
    users_context_ = found;
  }
  held.give_back();
  held.context = pool.take();
  held.pool = &pool;
  if (f.eglMakeCurrent(pool.display_, EGL_NO_SURFACE, EGL_NO_SURFACE, held.context) != EGL_TRUE)
    throw_egl_error("use the context");
  f.glDisable(GL_DITHER);
}

ContextPool::Loan::~Loan() {
  const bool displaced = users_context_ != EGL_NO_CONTEXT;
  if (displaced)
    functions().eglMakeCurrent(users_display_, users_draw_, users_read_, users_context_);
  if (displaced || !keep_) held_by_this_thread().give_back();
}

EGLContext ContextPool::Loan::context() const { return held_by_this_thread().context; }

}  // namespace aesbench::gl
