#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "aesbench/backend.hpp"
#include "gl/functions.hpp"

namespace aesbench::gl {

struct Limits {
  std::uint64_t groups = 0;  // in one dispatch; 0 without compute shaders
  std::uint64_t buffer_bytes = 0;
  int texture_side = 0;
};

struct ShaderSource {
  GLenum stage;
  std::string text;
};

// One EGL device with its GL context, shared by all who use it, and kept until the process ends.
class Renderer {
 public:
  static int count();
  // Throws Unavailable.
  static Renderer& at(int index);

  // Makes the context this thread's for a while. Every GL call needs one.
  class Current {
   public:
    explicit Current(Renderer& renderer);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    Renderer& renderer_;
    std::lock_guard<std::mutex> lock_;
    EGLDisplay earlier_display_;
    EGLSurface earlier_draw_, earlier_read_;
    EGLContext earlier_context_;
  };

  const Device& device() const { return device_; }
  const Limits& limits() const { return limits_; }
  bool in_software() const { return device_.timing == Timing::emulated; }

  // Compiled once for each text. Throws DeviceError with the driver's log.
  GLuint program(const std::vector<ShaderSource>& sources);

  // Throws DeviceError, with the driver's message, if any call since the last check failed.
  void check(std::string_view doing);

 private:
  explicit Renderer(EGLDeviceEXT device);
  void read_properties();

  EGLDisplay display_;
  EGLContext context_;
  std::mutex mutex_;
  Device device_;
  Limits limits_;
  std::string driver_message_;
  std::map<std::string, GLuint> programs_;
};

}  // namespace aesbench::gl
