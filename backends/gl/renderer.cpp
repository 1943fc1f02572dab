#include "gl/renderer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace aesbench::gl {
namespace {

std::vector<EGLDeviceEXT> egl_devices() {
  fork_watch().refuse_a_child("gl");
  std::vector<EGLDeviceEXT> devices(64);
  EGLint count = 0;
  functions().eglQueryDevicesEXT(static_cast<EGLint>(devices.size()), devices.data(), &count);
  devices.resize(count);
  return devices;
}

bool mentions(const char* text, std::string_view word) {
  return text != nullptr && std::string_view(text).find(word) != std::string_view::npos;
}

const char* gl_string(GLenum name) {
  return reinterpret_cast<const char*>(functions().glGetString(name));
}

std::string error_name(GLenum error) {
  if (error == GL_OUT_OF_MEMORY) return "GL_OUT_OF_MEMORY";
  if (error == GL_CONTEXT_LOST) return "GL_CONTEXT_LOST";
  if (error == GL_INVALID_VALUE) return "GL_INVALID_VALUE";
  if (error == GL_INVALID_OPERATION) return "GL_INVALID_OPERATION";
  return fmt::format("GL error {:#x}", error);
}

// In a child, the mutex may be held by a thread that stayed with the parent.
std::mutex& unless_forked(std::mutex& mutex) {
  fork_watch().refuse_a_child("gl");
  return mutex;
}

// Shaders and programs report alike.
template <typename Get, typename GetLog>
void require_built(GLuint object, GLenum status, Get get, GetLog get_log) {
  GLint built = GL_FALSE;
  get(object, status, &built);
  if (built == GL_TRUE) return;
  std::array<char, 1024> log{};
  get_log(object, log.size(), nullptr, log.data());
  throw DeviceError(fmt::format("a shader did not build: {}", log.data()));
}

}  // namespace

int Renderer::count() { return static_cast<int>(egl_devices().size()); }

Renderer& Renderer::at(int index) {
  fork_watch().refuse_a_child("gl");
  static std::mutex mutex;
  // Never freed: at exit the driver may already be gone.
  static auto& opened = *new std::map<int, Renderer*>;
  const std::lock_guard lock(mutex);
  Renderer*& renderer = opened[index];
  if (renderer == nullptr) {
    const auto devices = egl_devices();
    if (index >= std::ssize(devices)) {
      throw Unavailable(
          fmt::format("there is no EGL device {}; this machine has {}", index, devices.size()));
    }
    renderer = new Renderer(devices[index]);
  }
  return *renderer;
}

Renderer::Renderer(EGLDeviceEXT device) : contexts_(device) {
  const Current current(*this);
  read_properties();
  check("setting up");
}

void Renderer::read_properties() {
  const Functions& f = functions();
  device_ = {.name = gl_string(GL_RENDERER),
             .versions = fmt::format("gl={}", gl_string(GL_VERSION))};
  for (const char* software : {"llvmpipe", "softpipe", "SwiftShader", "Software"}) {
    if (mentions(device_.name.c_str(), software)) device_.timing = Timing::emulated;
  }
  has_debug_output_ = mentions(gl_string(GL_EXTENSIONS), "GL_KHR_debug");
  GLint viewport[2] = {};
  f.glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limits_.texture_side);
  f.glGetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport);
  limits_.texture_side = std::min({limits_.texture_side, viewport[0], viewport[1]});
  if (std::string_view(gl_string(GL_VERSION)) < "OpenGL ES 3.1") return;
  GLint groups = 0;
  GLint64 buffer_bytes = 0;
  f.glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, 0, &groups);
  f.glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &buffer_bytes);
  limits_.groups = groups;
  limits_.buffer_bytes = buffer_bytes;
}

void Renderer::explain_errors(bool wanted) {
  if (!has_debug_output_) return;
  const Functions& f = functions();
  const GLDEBUGPROC keep_message = [](GLenum, GLenum type, GLuint, GLenum, GLsizei,
                                      const GLchar* text, const void* message) {
    if (type == GL_DEBUG_TYPE_ERROR) *static_cast<std::string*>(const_cast<void*>(message)) = text;
  };
  f.glDebugMessageCallbackKHR(wanted ? keep_message : nullptr, &driver_message_);
  for (const GLenum feature : {GL_DEBUG_OUTPUT, GL_DEBUG_OUTPUT_SYNCHRONOUS})
    (wanted ? f.glEnable : f.glDisable)(feature);
}

// A context sees what another did to a buffer only when it binds that anew, and Mesa skips a
// binding that changes nothing.
void Renderer::forget_bindings() const {
  if (limits_.groups == 0) return;
  for (GLuint binding = 0; binding < storage_bindings; ++binding)
    functions().glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, 0);
  functions().glUseProgram(0);
}

Renderer::Current::Current(Renderer& renderer, Purpose purpose)
    : renderer_(renderer),
      purpose_(purpose),
      lock_(unless_forked(renderer.mutex_)),
      loan_(renderer.contexts_, purpose == Purpose::work) {
  if (std::exchange(renderer.last_used_, loan_.context()) != loan_.context())
    renderer.forget_bindings();
  if (purpose == Purpose::set_up) renderer.explain_errors(true);
}

Renderer::Current::~Current() {
  if (purpose_ == Purpose::work) return;
  // So that another thread's context finds the objects complete.
  functions().glFinish();
  renderer_.explain_errors(false);
}

GLuint Renderer::program(const std::vector<ShaderSource>& sources) {
  const Functions& f = functions();
  GLuint& known = programs_[sources.back().text];
  if (known != 0) return known;
  const GLuint program = f.glCreateProgram();
  try {
    for (const ShaderSource& source : sources) {
      const GLuint shader = f.glCreateShader(source.stage);
      const char* text = source.text.c_str();
      f.glShaderSource(shader, 1, &text, nullptr);
      f.glCompileShader(shader);
      f.glAttachShader(program, shader);
      f.glDeleteShader(shader);  // it lives as long as the program
      require_built(shader, GL_COMPILE_STATUS, f.glGetShaderiv, f.glGetShaderInfoLog);
    }
    f.glBindAttribLocation(program, 0, "corner");
    f.glLinkProgram(program);
    require_built(program, GL_LINK_STATUS, f.glGetProgramiv, f.glGetProgramInfoLog);
  } catch (const DeviceError&) {
    f.glDeleteProgram(program);
    throw;
  }
  return known = program;
}

void Renderer::check(std::string_view doing) {
  const GLenum error = functions().glGetError();
  const std::string message = std::exchange(driver_message_, "");
  if (error != GL_NO_ERROR)
    throw DeviceError(fmt::format("{} while {}. {}", error_name(error), doing, message));
}

}  // namespace aesbench::gl
