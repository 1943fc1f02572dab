#include <fmt/format.h>

#include <algorithm>

#include "common/cpu_backend.hpp"
#include "linux/context.hpp"

namespace aesbench::linux {
namespace {

BackendInfo describe() {
  return {.name = "linux",
          .summary = "the kernel's crypto drivers, as dm-crypt and IPsec use them",
          .kernels = {{.name = "af-alg",
                       .summary = "one request for each message, through a socket",
                       .modes = kernels_modes(),
                       .batch_bytes = {4096, 16384}}},
          .settings = {Setting::text("driver", "",
                                     "a driver's name from /proc/crypto, or `all`; by default, the "
                                     "one that the kernel picks")},
          .capabilities = {
              .threads = true, .shares_buffers = true, .overlaps = true, .can_hang = true}};
}

bool asks_for_all(const Settings& settings) {
  const auto same_letter = [](char typed, char small) { return (typed | ' ') == small; };
  return std::ranges::equal(settings.text("driver"), std::string_view("all"), same_letter);
}

bool names_a_driver(const Settings& settings) {
  return !settings.text("driver").empty() && !asks_for_all(settings);
}

const Route& route_for(Cipher cipher, const Settings& settings) {
  return names_a_driver(settings) ? route_to(settings.text("driver")) : usual_route(cipher.mode);
}

bool has_af_alg() {
  try {
    require_af_alg();
    return true;
  } catch (const Unavailable&) {
    return false;
  }
}

// For settings that name no driver.
void require_any_route() {
  const auto is_open = [](Mode mode) { return usual_route(mode).why_closed.empty(); };
  if (!std::ranges::any_of(kernels_modes(), is_open)) {
    throw Unavailable(usual_route(Mode::cbc).why_closed);
  }
}

std::string describe_route(const Route& route) {
  const Driver& driver = route.driver;
  std::string text = fmt::format("{}: {} on {}, priority {}", driver.name, to_string(route.mode),
                                 driver.is_engine ? "an engine" : "the CPU", driver.priority);
  if (!route.why_closed.empty()) return text + "; unavailable: " + route.why_closed;
  return &route == &usual_route(route.mode) ? text + ", the default" : text;
}

class LinuxBackend final : public Backend {
 public:
  LinuxBackend() : Backend(describe()) {}

  std::vector<Settings> expand(const Settings& settings, Cipher cipher) const override {
    const bool has_mode = info().kernels[0].supports(cipher, Direction::encrypt);
    if (names_a_driver(settings) || !has_mode || !has_af_alg()) return {settings};
    std::vector<Settings> each;
    for (const Route& route : routes_of(cipher.mode)) {
      const bool is_wanted = asks_for_all(settings) || &route == &usual_route(cipher.mode);
      if (!is_wanted || route.driver.name.empty()) continue;
      each.emplace_back(settings).set("driver", route.driver.name);
    }
    return each.empty() ? std::vector{settings} : each;
  }

  Device probe(const std::string&, const Settings& settings) const override {
    require_af_alg();
    Device device = common::this_cpu(common::version_pair("linux", kernel_release()));
    if (!names_a_driver(settings)) {
      require_any_route();
      return device;
    }
    const Route& route = route_to(settings.text("driver"));
    if (!route.why_closed.empty()) throw Unavailable(route.why_closed);
    device.kind = route.driver.is_engine ? DeviceKind::engine : DeviceKind::cpu;
    device.finishes_in_the_call = !route.driver.is_engine;
    if (route.driver.is_engine) {
      device.name = "the engine of " + route.driver.name;
      device.note = "CPU time leaves out the driver's interrupts and kernel threads";
    }
    return device;
  }

  std::string why_lacking(Cipher cipher, const Settings& settings) const override {
    require_af_alg();
    const Route& route = route_for(cipher, settings);
    if (route.mode == cipher.mode) return route.why_closed;
    return fmt::format("{} is a driver of {} only", route.driver.name, to_string(route.mode));
  }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    if (asks_for_all(request.settings)) {
      throw InputError("linux.driver=all is only for a sweep or `verify`; name one driver here");
    }
    return open_context(route_for(request.cipher, request.settings), request, keys);
  }

  std::optional<std::vector<std::string>> profile_settings() const override {
    return std::vector<std::string>{"linux.driver=all"};
  }

  std::vector<std::string> devices() const override {
    if (!has_af_alg()) return {};
    std::vector<std::string> lines;
    for (const Mode mode : kernels_modes()) {
      for (const Route& route : routes_of(mode)) {
        if (!route.driver.name.empty()) lines.push_back(describe_route(route));
      }
    }
    return lines;
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<LinuxBackend>(); }

}  // namespace aesbench::linux
