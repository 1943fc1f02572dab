#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "aesbench/backend.hpp"
#include "gl/context_pool.hpp"

namespace aesbench::gl {

inline constexpr GLuint storage_bindings = 4;  // all that ES 3.1 promises

struct Limits {
  std::uint64_t groups = 0;  // in one dispatch; 0 without compute shaders
  std::uint64_t buffer_bytes = 0;
  int texture_side = 0;
};

struct ShaderSource {
  GLenum stage;
  std::string text;
};

// One EGL device with its GL objects, shared by all who use it, and kept until the process ends.
class Renderer {
 public:
  static int count();
  // Throws Unavailable.
  static Renderer& at(int index);

  enum class Purpose {
    // The driver explains its errors, and the thread is left as it was found.
    set_up,
    // For what is timed. There is no debug output, and the context stays current for the next call,
    // unless the thread has one of the user's.
    work,
  };

  // Gives this thread a context, and the device to itself. Every GL call needs one. Throws
  // Unavailable in a forked child.
  class Current {
   public:
    explicit Current(Renderer& renderer, Purpose purpose = Purpose::set_up);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    Renderer& renderer_;
    Purpose purpose_;
    std::lock_guard<std::mutex> lock_;
    ContextPool::Loan loan_;
  };

  const Device& device() const { return device_; }
  const Limits& limits() const { return limits_; }
  bool in_software() const { return device_.timing == Timing::emulated; }

  // Compiled once for each text. Throws DeviceError with the driver's log.
  GLuint program(const std::vector<ShaderSource>& sources);

  // Throws DeviceError if any call since the last check failed; in set-up, with the driver's words.
  void check(std::string_view doing);

 private:
  explicit Renderer(EGLDeviceEXT device);
  void read_properties();
  void explain_errors(bool wanted);
  void forget_bindings() const;

  ContextPool contexts_;
  EGLContext last_used_ = EGL_NO_CONTEXT;
  bool has_debug_output_ = false;
  std::mutex mutex_;
  Device device_;
  Limits limits_;
  std::string driver_message_;
  std::map<std::string, GLuint> programs_;
};

}  // namespace aesbench::gl
