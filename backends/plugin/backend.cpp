#include "common/loaded_library.hpp"
#include "plugin/contexts.hpp"

namespace aesbench::plugin {
namespace {

constexpr const char* needs_a_library = "name yours with --set plugin.library=FILE.so";

BackendInfo without_kernels() {
  return {
      .name = "plugin",
      .summary = "Your own AES, behind aesbench/plugin.h",
      .kernels = {},
      .settings = {Setting::path("library", Setting::File::read, "the plug-in's shared library")},
      .users_code = UsersCode{.settings = {"library"}}};
}

BackendInfo describe(const Library& library) {
  const bool on_cpu = library.device_kind == DeviceKind::cpu;
  const bool in_caller = on_cpu && !library.overlaps();
  BackendInfo info = without_kernels();
  info.kernels = {library.kernel};
  info.capabilities = {.device_kind = library.device_kind,
                       .threads = on_cpu,
                       .rekey = in_caller,
                       .runs_in_caller = in_caller,
                       .shares_buffers = true,
                       .cheap_calls = in_caller,
                       .overlaps = library.overlaps()};
  return info;
}

// One plug-in, which is its one kernel.
class LoadedPlugin final : public Backend {
 public:
  explicit LoadedPlugin(const std::string& path) : LoadedPlugin(Library(path)) {}

  Device probe(const std::string&, const Settings&) const override { return usable().device; }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    return open_context(usable(), request, keys);
  }

 private:
  explicit LoadedPlugin(Library library)
      : Backend(describe(library)), library_(std::move(library)) {}

  const Library& usable() const {
    if (!library_.unavailable.empty()) throw Unavailable(library_.unavailable);
    return library_;
  }

  Library library_;
};

// Has no kernel until plugin.library names one.
class PluginLoader final : public Backend {
 public:
  PluginLoader() : Backend(without_kernels()) {}

  std::shared_ptr<const Backend> load(const Settings& settings) const override {
    // A plug-in starts once, and is never unloaded.
    return {&common::load_once<LoadedPlugin>(settings.text("library")), [](const Backend*) {}};
  }

  Device probe(const std::string&, const Settings&) const override {
    throw Unavailable(needs_a_library);
  }

  std::unique_ptr<BurstContext> open_bursts(const Request&, std::span<const Bytes>) const override {
    throw Unavailable(needs_a_library);
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<PluginLoader>(); }

}  // namespace aesbench::plugin
