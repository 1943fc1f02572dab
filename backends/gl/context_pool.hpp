#pragma once

#include <mutex>
#include <vector>

#include "gl/functions.hpp"

namespace aesbench::gl {

// The EGL contexts of one device, which share their objects. Making one current costs more than a
// short message, so a thread may keep one between calls; another thread then needs another.
class ContextPool {
 public:
  // Throws Unavailable.
  explicit ContextPool(EGLDeviceEXT device);

  // While it lasts, one of the pool's contexts is current. With `keep` it stays so, until the
  // thread ends or takes a loan without. A context of the user's is always put back.
  class Loan {
   public:
    Loan(ContextPool& pool, bool keep);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    EGLContext context() const;

   private:
    bool keep_;
    EGLDisplay users_display_ = EGL_NO_DISPLAY;
    EGLSurface users_draw_ = EGL_NO_SURFACE;
    EGLSurface users_read_ = EGL_NO_SURFACE;
    EGLContext users_context_ = EGL_NO_CONTEXT;
  };

 private:
  struct Held;
  static Held& held_by_this_thread();

  EGLContext make_context() const;
  EGLContext take();

  EGLDisplay display_;
  EGLConfig config_ = nullptr;
  EGLContext first_ = EGL_NO_CONTEXT;
  std::mutex mutex_;
  std::vector<EGLContext> idle_;
};

}  // namespace aesbench::gl
