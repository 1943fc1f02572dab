#include <fmt/format.h>

#include <filesystem>

#include "common/segmented_bursts.hpp"
#include "common/user_input.hpp"
#include "gl/kernels.hpp"

namespace aesbench::gl {
namespace {

BackendInfo describe() {
  BackendInfo info = {
      "gl",
      "any GPU with OpenGL ES, through headless EGL",
      {{.name = "compute",
        .summary = "a T-table in an ES 3.1 compute shader",
        .modes = {Mode::ecb, Mode::cbc, Mode::ctr, Mode::xts, Mode::gcm},
        .batch_bytes = {group_size * block_bytes, 4096},
        .batch_messages = {burst_group_size}},
       {.name = "fragment",
        .summary = "Pilkington and Irwin's ES 2.0 fragment shaders",
        .modes = {Mode::ecb},
        .directions = {Direction::encrypt},
        .batch_bytes = {4096}}},
      {Setting::text("device", "auto", "an EGL device's number; auto prefers a real GPU"),
       Setting::choice("table", {"auto", "constant", "texture", "shared"},
                       "where `compute` keeps its table; auto is shared on a GPU, and constant on "
                       "a software renderer"),
       Setting::integer("chunk", 4 << 20, 16, 1 << 30,
                        "the most bytes in one dispatch of `compute`"),
       common::lanes_setting(),
       Setting::choice("round_keys", {"auto", "registers", "buffer"},
                       "where a thread keeps its round keys in XTS, GCM and bursts; auto is buffer "
                       "on a GPU, and registers on a software renderer"),
       Setting::integer("viewport", 1024, 4, 4096,
                        "the width and height, in texels, of the image that `fragment` draws")}};
  info.capabilities.device_kind = DeviceKind::gpu;
  info.capabilities.overlaps = true;
  info.can_be_deployed = false;
  return info;
}

// A software renderer only if there is no GPU at all; a GPU that will not open is reported.
Renderer& best_renderer() {
  Renderer* software = nullptr;
  std::string trouble;
  for (int index = 0; index < Renderer::count(); ++index) {
    try {
      Renderer& renderer = Renderer::at(index);
      if (!renderer.in_software()) return renderer;
      software = &renderer;
    } catch (const Unavailable& error) {
      trouble =
          fmt::format("EGL device {}: {}; or pick another with gl.device", index, error.what());
    }
  }
  if (!trouble.empty()) throw Unavailable(trouble);
  if (software == nullptr)
    throw Unavailable("EGL finds no device; install libegl-mesa0 and libgl1-mesa-dri");
  return *software;
}

Renderer& renderer_for(const std::string& kernel, const Settings& settings) {
  const auto number = common::device_number("gl", settings, "auto");
  Renderer& renderer = number ? Renderer::at(*number) : best_renderer();
  if (kernel == "compute" && renderer.limits().groups == 0) {
    throw Unavailable(renderer.device().name + " has no OpenGL ES 3.1; use gl:fragment");
  }
  return renderer;
}

Places places_for(const Settings& settings) {
  const auto place = [&](const char* setting, const char* in_software, const char* on_a_gpu) {
    if (settings.text(setting) != "auto") return settings.text(setting);
    return std::string(renderer_for("compute", settings).in_software() ? in_software : on_a_gpu);
  };
  return {place("table", "constant", "shared"), place("round_keys", "registers", "buffer")};
}

class GlBackend final : public Backend {
 public:
  GlBackend() : Backend(describe()) {}

  Device probe(const std::string& kernel, const Settings& settings) const override {
    const Renderer& renderer = renderer_for(kernel, settings);
    Device device = renderer.device();
    device.finishes_in_the_call = kernel == "fragment";
    const int side = viewport_side(renderer.limits(), settings);
    if (kernel == "fragment" && side != settings.integer("viewport")) {
      device.note = fmt::format(
          "the viewport is {} texels wide, since it must be a multiple of 4 within the device's "
          "limit",
          side);
    }
    return device;
  }

  // Mesa's software renderer would take 100 MB, only to say that it is no GPU.
  std::optional<std::vector<std::string>> profile_settings() const override {
    const auto is_there = [](const char* device) {
      std::error_code ignored;
      return std::filesystem::exists(device, ignored);
    };
    const bool has_gpu = is_there("/dev/dri/renderD128") || is_there("/dev/nvidiactl");
    return has_gpu ? Backend::profile_settings() : std::nullopt;
  }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    Renderer& renderer = renderer_for(request.kernel, request.settings);
    if (request.kernel == "fragment")
      return open_fragment(renderer, renderer.limits(), request, keys);
    const auto open =
        request.cipher.streams() && request.demand.is_lone() ? open_compute : open_compute_bursts;
    return open(renderer, renderer.limits(), request, places_for(request.settings), keys);
  }

  std::string dump(const Request& request, DumpFormat format) const override {
    if (format == DumpFormat::binary)
      throw Unsupported(
          "the shaders have no binary form, since the driver compiles them; dump them as text");
    if (request.kernel == "compute") {
      const Shader shader = request.cipher.streams() ? Shader::blocks : Shader::segments;
      return compute_shader(shader, request, places_for(request.settings)).text;
    }
    std::string text;
    for (const ShaderSource& shader : fragment_shaders())
      text += (text.empty() ? "" : "\n") + shader.text;
    return text;
  }

  std::vector<std::string> devices() const override {
    std::vector<std::string> lines;
    try {
      for (int index = 0; index < Renderer::count(); ++index)
        lines.push_back(fmt::format("{}: {}", index, name_or_trouble(index)));
    } catch (const Unavailable&) {
      // Without EGL there are none, and the probe says why.
    }
    return lines;
  }

 private:
  static std::string name_or_trouble(int index) {
    try {
      return Renderer::at(index).device().name;
    } catch (const Error& error) {
      return error.what();
    }
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<GlBackend>(); }

}  // namespace aesbench::gl
